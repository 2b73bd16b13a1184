import random

import pytest

from redpackets import audit, split
from redpackets.models import RedPacket
from tests.support import make


@pytest.mark.parametrize(
    ("total", "shares", "least"), [(500, 5, 100), (501, 5, 100), (9000, 40, 100), (99_990, 5, 19_000)]
)
def test_lucky_shares_keep_to_the_smallest_and_add_up(total, shares, least):
    for seed in range(100):
        amounts = split.lucky(total, shares, random.Random(seed), least_fen=least)
        assert (sum(amounts), len(amounts)) == (total, shares)
        assert least <= min(amounts) <= max(amounts) <= 20_000


@pytest.mark.parametrize("kind", ["lucky", "equal"])
def test_the_audit_finds_a_share_under_the_smallest(db, kind):
    packet = make.packet(total_fen=3100, shares=30, min_share_fen=100, split=kind)
    assert not list(audit.breaches())
    packet.units.filter(pk=packet.units.first().pk).update(amount_fen=99)
    assert any("under its smallest of ¥1.00" in line for line in audit.breaches())


def test_a_packet_warns_when_most_shares_could_not_be_withdrawn(settings):
    assert "under ¥1.00" in RedPacket(total_fen=250_000, stock=3000).small_shares_warning()
    assert not RedPacket(total_fen=500_000, stock=3000).small_shares_warning()
    assert not RedPacket(total_fen=300_000, stock=3000, min_share_fen=100).small_shares_warning()
    assert "100%" in RedPacket(total_fen=990, stock=10, split="equal").small_shares_warning()
    settings.MIN_WITHDRAWAL_FEN = 30
    assert not RedPacket(total_fen=990, stock=10, split="equal").small_shares_warning()
