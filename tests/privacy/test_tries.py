from readingsite.rewards.models import Try
from tests.privacy.steps import by_phone, erase
from tests.support import make
from tests.support.arriving import offer
from tests.support.questions import article_with, choosing
from tests.support.reading import run
from tests.support.rewards import route, tap

PHONE = "13912345678"


def answer(client, packet, word):
    answers = choosing(tap(client, packet)["questions"], word)
    return client.post(route(packet), {"answers": answers}, "application/json").json()


def test_tries_are_exported_and_erasing_brings_no_fresh_ones(db, texts):
    packet = make.packet(article=article_with(3), ask_questions=2)
    for tries_left in (1, 0):
        client, _reader = by_phone(texts, PHONE)
        assert offer(client, packet)["tries_left"] == tries_left + 1
        assert answer(client, packet, "Wrong")["tries_left"] == tries_left
        (row,) = client.get("/api/v1/me/export/").json()["tries"]
        assert row.keys() == {"reward", "title", "is_right", "tried_at"} and row["reward"] == packet.public_id
        assert erase(client).json()["outcome"] == "erased"
    assert list(Try.objects.values_list("answers", flat=True)) == ["", ""]
    assert tap(by_phone(texts, PHONE)[0], packet)["outcome"] == "no_tries_left"
    assert run("audit_rewards") == "No breach found.\n"
