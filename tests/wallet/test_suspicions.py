import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from articles.models import Reading
from readingsite.accounts.models import Action, User
from readingsite.wallet import paying, suspicions
from readingsite.wallet.models import ApprovalRules, Withdrawal
from tests.support import make
from tests.wallet.steps import ask, fund, ids

PAGE = "/admin/accounts/user/farms/"


def sign_ups(readers):
    User.objects.filter(pk__in=ids(readers)).update(signup_address="192.0.2.1")


def address(readers):
    for reader in readers:
        fund(reader, 500, address="192.0.2.1")


def payee(readers):
    for reader in readers:
        fund(reader, 100)
        paying.settle(
            [ask(reader, payee="one@example.com").pk], Withdrawal.State.REJECTED, by=None, reason="No"
        )


def reading(readers):
    article, now = (
        Reading.objects.first().article if Reading.objects.exists() else make.article(),
        timezone.now(),
    )
    for reader in readers:
        Reading.objects.create(article=article, reader=reader, opened_at=now, day=now.date(), seconds=20)


def found(reader_id=None):
    return [(each.sign.name, each.size, len(each.accounts)) for each in suspicions.find(reader_id)]


@pytest.mark.parametrize(("show", "least"), [(sign_ups, 10), (address, 5), (payee, 2), (reading, 5)])
def test_each_sign_shows_from_its_threshold_and_cannot_be_waited_out(db, clock, show, least):
    bystander, first, *rest = make.readers(least + 1)
    show(rest)
    assert not found() and not suspicions.is_suspected(rest[0].pk)
    show([first])
    assert found() == [(show.__name__, least, least)]
    clock.shift(30 * 86_400)
    assert not found() and found(first.pk) == [(show.__name__, least, least)]
    assert suspicions.is_suspected(first.pk) and not suspicions.is_suspected(bystander.pk)


def test_readings_that_differ_are_no_sign(db, clock):
    readers = make.readers(5)
    reading(readers)
    Reading.objects.filter(reader=readers[0]).update(depth=50)
    assert not found()


def test_dismissing_lets_the_rules_pay_and_covers_nothing_that_came_after_the_page(desk, clock):
    ApprovalRules.objects.create(pk=1, enabled=True, shared_address_waits=False)
    clock.move_to(timezone.localtime().replace(hour=12))
    readers = make.readers(5)
    User.objects.update(is_verified=True)
    address(readers)
    assert ask(readers[0]).waits_for == "suspected"
    seen_at = desk.get(PAGE).context["seen_at"]
    clock.shift(5)
    address(readers[-1:])
    form = {"dismiss": "address", "seen_at": seen_at, "_selected_action": ids(readers)}
    for _tap in range(2):
        assert "cleared of this suspicion: 5" in desk.post(PAGE, form, follow=True).text
    assert Action.objects.filter(kind="dismiss_suspicion").count() == 5
    assert [ask(reader).state for reader in (readers[0], readers[-1])] == ["approved", "requested"]
    assert found() == [("address", 5, 1)]


@pytest.mark.parametrize(
    "damage", [{"_selected_action": []}, {"_selected_action": "9" * 30}, {"seen_at": "x"}]
)
def test_a_damaged_form_dismisses_nothing(desk, reader, damage):
    form = {"dismiss": "address", "seen_at": timezone.now().isoformat(), "_selected_action": reader.pk}
    assert "Nothing was dismissed" in desk.post(PAGE, form | damage, follow=True).text


def test_someone_who_may_only_look_cannot_dismiss(client, reader):
    reader.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    User.objects.update(is_staff=True)
    client.force_login(reader)
    assert (client.get(PAGE).status_code, client.post(PAGE).status_code) == (200, 403)


def test_the_statements_do_not_follow_the_size_of_a_crowd(db, clock):
    def statements(more):
        sign_ups(make.readers(more))
        with CaptureQueriesContext(connection) as captured:
            crowds = found()
        return len(captured), crowds

    assert statements(10) == (6, [("sign_ups", 10, 10)])
    assert statements(290) == (6, [("sign_ups", 300, 200)])
