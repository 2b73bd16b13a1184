"""SQL's side of the story, read with no product code."""

from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from tools.servers import MariaDB


class RewardRow(NamedTuple):
    public_id: str
    status: str
    stock: int
    total_fen: int | None
    closes_at: float | None
    min_read_seconds: int


class CampaignRewardRow(NamedTuple):
    campaign: str
    plan: int | None
    day: date | None
    total_fen: int | None


class UnitRow(NamedTuple):
    reward: str
    state: str
    reader: int | None
    amount_fen: int | None
    code: str | None
    won_at: float | None


class RedemptionRow(NamedTuple):
    public_id: str
    code: str
    order_id: str
    discount_fen: int
    redeemed_at: float
    rolled_back_at: float | None


class WithdrawalRow(NamedTuple):
    bill_number: str
    reader: int
    amount_fen: int
    request_key: str


class PayoutRow(NamedTuple):
    bill_number: str
    reader: int
    payee: str
    amount_fen: int
    state: str

    @property
    def is_open(self) -> bool:
        return self.state not in ("paid", "paid by file", "failed", "rejected", "cancelled")


class ReadingRow(NamedTuple):
    pk: int
    seconds: int
    opened_at: float


def fen(yuan: str) -> int:
    return int(Decimal(yuan) * 100)


class Tables:
    def __init__(self, database: MariaDB) -> None:
        self.database = database

    def select(self, query: str) -> list[list[Any]]:
        """Times come back as seconds since 1970, like the journal's."""
        return [
            [cell.replace(tzinfo=UTC).timestamp() if isinstance(cell, datetime) else cell for cell in row]
            for row in self.database.sql(f"SELECT {query}", "readingsite")
        ]

    def rewards(self) -> list[RewardRow]:
        query = """public_id, status, stock, total_fen, closes_at, min_read_seconds
            FROM pool_reward LEFT JOIN redpackets_redpacket ON reward_ptr_id = id"""
        return [RewardRow(*row) for row in self.select(query)]

    def budgets(self) -> dict[str, int]:
        return {row[0]: row[1] for row in self.select("slug, budget_fen FROM campaigns_campaign")}

    def campaign_rewards(self) -> list[CampaignRewardRow]:
        """By title, which is their campaign's slug, so that one which lost its key is found too."""
        query = """c.slug, plan_id, day, total_fen
            FROM pool_reward r JOIN campaigns_campaign c ON c.slug = r.title
            LEFT JOIN campaigns_minted ON reward_id = r.id
            LEFT JOIN redpackets_redpacket ON reward_ptr_id = r.id"""
        return [CampaignRewardRow(*row) for row in self.select(query)]

    def units(self) -> list[UnitRow]:
        query = """public_id, state, reader_id, amount_fen, code, won_at
            FROM pool_unit JOIN pool_reward r ON reward_id = r.id"""
        return [UnitRow(*row) for row in self.select(query)]

    def redemptions(self) -> list[RedemptionRow]:
        query = """public_id, code, order_id, discount_fen, redeemed_at, rolled_back_at
            FROM coupons_redemption JOIN pool_unit u ON unit_id = u.id ORDER BY redeemed_at"""
        return [RedemptionRow(*row) for row in self.select(query)]

    def withdrawals(self) -> list[WithdrawalRow]:
        query = "bill_number, reader_id, amount_fen, request_key FROM wallet_withdrawal"
        return [WithdrawalRow(*row) for row in self.select(query)]

    def payouts(self) -> list[PayoutRow]:
        """Finance may pay one of these by file, and then no provider may pay it."""
        query = """bill_number, reader_id, payee, amount_fen,
            IF(state = 'paid' AND batch_id IS NOT NULL, 'paid by file', state)
            FROM wallet_withdrawal WHERE method != 'manual' """
        return [PayoutRow(*row) for row in self.select(query)]

    def readings(self) -> dict[str, ReadingRow]:
        rows = self.select("id, seconds, opened_at FROM articles_reading")
        return {str(row[0]): ReadingRow(*row) for row in rows}

    def days_disagree(self) -> bool:
        figures = "article_id, day, readings, seconds FROM articles_articleday ORDER BY 1, 2"
        sums = "article_id, day, COUNT(*), SUM(seconds) FROM articles_reading GROUP BY 1, 2 ORDER BY 1, 2"
        return self.select(figures) != self.select(sums)
