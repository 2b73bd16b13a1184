"""The chaos run's checks, on made-up answers and rows: each must notice what it is there for."""

from types import SimpleNamespace

import pytest

from chaos import check_campaigns, check_reading, check_rewards
from chaos.campaigns import COST_FEN
from chaos.faults import DECK, Loss, schedule
from chaos.findings import Findings
from chaos.journal import Call, Journal, Request
from chaos.tables import CampaignRewardRow, ReadingRow, RewardRow, UnitRow


def journal_of(*calls):
    journal = Journal([])
    journal.calls += calls
    return journal


def grab(reader, at, status, **answer):
    return Call(Request("grab", "", {}, (reader, ""), "packet"), at, at + 1, status, answer)


def packet_findings(calls, holder):
    unit = UnitRow("packet", "won" if holder else "free", holder, 300, None, 10 if holder else None)
    tables = SimpleNamespace(
        rewards=lambda: [RewardRow("packet", "live", 1, 300, None, 0)], units=lambda: [unit]
    )
    found = Findings()
    check_rewards.check(journal_of(*calls), tables, [], found)
    return found


WIN = grab(1, 10, 201, outcome="won", amount="3.00")


def test_a_seed_fixes_the_schedule_and_a_short_one_deals_every_kind():
    assert list(schedule(1, 50)) == list(schedule(1, 50)) != list(schedule(2, 50))
    dealt = [fault[:2] for together, _calm in schedule(1, len(DECK)) for fault in together]
    assert sorted(dealt) == sorted(DECK)


def test_a_true_win_and_a_true_refusal_pass():
    assert packet_findings([WIN, grab(2, 20, 409, outcome="sold_out")], holder=1).breaches == []


def test_a_share_told_to_two_readers_is_doubled():
    found = packet_findings([WIN, grab(2, 20, 201, outcome="won", amount="3.00")], holder=2)
    assert found.harm == {("doubled", "money"): 300}


def test_a_share_left_free_after_the_drain_is_lost():
    assert packet_findings([], holder=None).harm == {("lost", "money"): 300}


def test_sold_out_before_the_last_win_is_a_breach():
    (breach,) = packet_findings([grab(2, 0, 409, outcome="sold_out"), WIN], holder=1).breaches
    assert "while it had stock" in breach


@pytest.mark.parametrize(
    ("saved", "wiped_at", "breach"),
    [(10, 5, None), (0, 15, None), (0, 5, "LOST"), (0, 25, "LOST"), (11, 15, "DOUBLED")],
)
def test_time_may_be_lost_only_between_its_beat_and_the_next_whole_flush(saved, wiped_at, breach):
    opened = Call(Request("open", "", {}), 0, 0, 201, {"id": "1"})
    beat = Call(Request("beat", "", {"total": 10}, subject="1"), 10, 11, 200, {"seconds": 10})
    tables = SimpleNamespace(readings=lambda: {"1": ReadingRow(1, saved, 0)}, days_disagree=lambda: False)
    found, exposure = Findings(), check_reading.Exposure([Loss(wiped_at, wiped_at)], flushes=[(20, 21)])
    check_reading.check(journal_of(opened, beat), check_reading.Watch(tables, found), exposure)
    assert [line.split()[0] for line in found.breaches] == ([breach] if breach else [])


MINTED = [CampaignRewardRow("week", plan, "today", 1500) for plan in (1, 2, 3)]


@pytest.mark.parametrize(
    ("budgets", "rows", "words"),
    [
        ({"week": COST_FEN}, MINTED, None),
        ({}, [], "is gone"),
        ({"week": COST_FEN - 1}, MINTED, "over its budget"),
        ({"week": COST_FEN}, [*MINTED, CampaignRewardRow("week", None, None, None)], "no plan's day owns"),
        ({"week": COST_FEN}, MINTED[:2], "made nothing"),
    ],
)
def test_a_campaign_that_is_lost_overspent_or_minted_wrongly_is_noticed(budgets, rows, words):
    published = Call(Request("campaign", "", {}, subject="week"), 0, 1, 201, {})
    tables, found = SimpleNamespace(budgets=lambda: budgets, campaign_rewards=lambda: rows), Findings()
    check_campaigns.check(journal_of(published), tables, found)
    assert [words in breach for breach in found.breaches] == ([True] if words else [])
