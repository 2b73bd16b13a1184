from django.utils import timezone

from readingsite.wallet.models import Dismissal
from tests.accounts.steps import client_of


def test_the_export_lists_the_readers_own_dismissed_suspicions(reader, other_reader):
    for user, sign in ((reader, "address"), (other_reader, "payee")):
        Dismissal.objects.create(reader=user, sign=sign, covers_until=timezone.now())
    exported = client_of(reader).get("/me/data/download/").json()
    assert [row["sign"] for row in exported["dismissed_suspicions"]] == ["address"]
