"""Readers' wallets and the site's books.

A wallet is never stored: it is won shares, less reversals, standing withdrawals and what was given up.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.db.models import BigIntegerField, F, OuterRef, Q, QuerySet, Subquery, Sum, Value
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from readingsite.accounts.models import Action, User, name_of
from readingsite.core.db import one_snapshot, retry_deadlocks
from readingsite.core.money import price
from readingsite.core.outcomes import Outcome, Refused
from readingsite.rewards.models import Reversal, Unit
from readingsite.wallet.models import YOUR_OWN, ForgottenWins, FurtherReversal, GivenUp, Withdrawal
from redpackets.models import RedPacket, Share

# What is left of a share, and what a reversal took.
STANDING_FEN = Coalesce("reversal__kept_fen", "amount_fen")
TAKEN_BACK_FEN = F("unit__amount_fen") - F("kept_fen")
_FURTHER = FurtherReversal.objects.filter(reversal=OuterRef("pk")).values("reversal")
FIRST_TAKEN_FEN = TAKEN_BACK_FEN - Coalesce(
    Subquery(_FURTHER.annotate(fen=Sum("amount_fen")).values("fen")), 0, output_field=BigIntegerField()
)
# `balance_fen` as one value, so that it can ride in an arrival's statement.
BALANCE = f"""
    (
        SELECT COALESCE(SUM(COALESCE(r.kept_fen, u.amount_fen)), 0) FROM pool_unit u
        LEFT JOIN pool_reversal r ON r.unit_id = u.id
        WHERE u.reader_id = {{reader:d}} AND u.amount_fen IS NOT NULL
    )
    + (SELECT COALESCE(SUM(amount_fen), 0) FROM wallet_forgottenwins WHERE reader_id = {{reader:d}})
    - (SELECT COALESCE(SUM(amount_fen), 0) FROM wallet_givenup WHERE reader_id = {{reader:d}})
    - (
        SELECT COALESCE(SUM(amount_fen), 0) FROM wallet_withdrawal WHERE reader_id = {{reader:d}}
        AND state NOT IN ({", ".join(f"'{state}'" for state in Withdrawal.GIVEN_BACK)})
    )
"""


def total_fen(rows: QuerySet) -> int:
    return int(rows.aggregate(fen=Sum("amount_fen", default=0))["fen"])


def balance_fen(reader_id: int) -> int:
    """Call it under `lock_wallet` to act on the figure, or in `one_snapshot` to show it."""
    return balances_fen([reader_id])


def balances_fen(reader_ids: Collection[int]) -> int:
    kept = Share.objects.filter(reader__in=reader_ids).aggregate(fen=Sum(STANDING_FEN, default=0))
    taken = Withdrawal.objects.filter(reader__in=reader_ids).exclude(state__in=Withdrawal.GIVEN_BACK)
    won_fen = int(kept["fen"]) + total_fen(ForgottenWins.objects.filter(reader__in=reader_ids))
    return won_fen - total_fen(taken) - total_fen(GivenUp.objects.filter(reader__in=reader_ids))


def wallets_fen() -> Counter[int]:
    """Every wallet, by its reader's id."""
    wallets: Counter[int] = Counter()
    for rows, amount, sign in (
        (Share.objects.filter(reader__isnull=False), STANDING_FEN, 1),
        (ForgottenWins.objects.all(), F("amount_fen"), 1),
        (Withdrawal.objects.exclude(state__in=Withdrawal.GIVEN_BACK), F("amount_fen"), -1),
        (GivenUp.objects.all(), F("amount_fen"), -1),
    ):
        for reader_id, fen in rows.values_list("reader_id").annotate(fen=Sum(amount)):
            wallets[reader_id] += sign * int(fen)
    return wallets


def lock_wallet(reader_id: int) -> User | None:
    """Whatever lowers a wallet calls this first. Returns the account as it is now, unless it was deleted."""
    reader = User.objects.select_for_update().filter(pk=reader_id).first()
    if reader is None:
        # With no account row left, its first share stands in.
        first = Share.objects.filter(reader_id=reader_id).order_by("pk").values_list("pk", flat=True)[:1]
        Share.objects.select_for_update().filter(pk__in=list(first)).first()
    return reader


@dataclass(frozen=True)
class Books:
    issued_fen: int
    returned_fen: int
    free_fen: int
    in_wallets_fen: int
    being_paid_fen: int
    paid_fen: int
    reversed_fen: int
    with_provider_fen: int = 0
    given_up_fen: int = 0
    # Withdrawn from wins that a restore forgot, and so from no share that is here.
    forgotten_fen: int = 0

    @property
    def accounted_fen(self) -> int:
        stayed = self.returned_fen + self.free_fen + self.in_wallets_fen + self.given_up_fen
        withdrawn = self.being_paid_fen + self.with_provider_fen + self.paid_fen
        return stayed + withdrawn + self.reversed_fen - self.forgotten_fen

    @property
    def balanced(self) -> bool:
        return self.issued_fen == self.accounted_fen


def _by_state(model: type[Share | Withdrawal]) -> dict[str, int]:
    # Not GROUP BY, which sends every row through a temporary table.
    sums = {state: Sum("amount_fen", filter=Q(state=state), default=0) for state in model.State.values}
    return {state: int(fen) for state, fen in model.objects.aggregate(**sums).items()}


def books() -> Books:
    """Issued comes from the packets' terms and the rest from their rows, so the two sides can disagree."""
    published = RedPacket.objects.exclude(status=RedPacket.Status.DRAFT)
    preparing = published.filter(status=RedPacket.Status.PREPARING)
    with one_snapshot():
        issued = published.aggregate(fen=Sum("total_fen", default=0))["fen"]
        to_mint = sum(
            packet.total_fen - packet.units.aggregate(fen=Sum("amount_fen", default=0))["fen"]
            for packet in preparing
        )
        shares, withdrawals = _by_state(Share), _by_state(Withdrawal)
        reversed_fen = int(Reversal.objects.aggregate(fen=Sum(TAKEN_BACK_FEN, default=0))["fen"])
        given_up, forgotten = total_fen(GivenUp.objects.all()), total_fen(ForgottenWins.objects.all())
    unsettled = sum(withdrawals[state] for state in Withdrawal.OPEN)
    with_provider = withdrawals[Withdrawal.State.SENDING]
    paid = withdrawals[Withdrawal.State.PAID]
    return Books(
        issued_fen=int(issued),
        returned_fen=shares[Unit.State.RETURNED],
        free_fen=shares[Unit.State.FREE] + int(to_mint),
        in_wallets_fen=shares[Unit.State.WON] + forgotten - reversed_fen - given_up - unsettled - paid,
        being_paid_fen=unsettled - with_provider,
        with_provider_fen=with_provider,
        paid_fen=paid,
        reversed_fen=reversed_fen,
        given_up_fen=given_up,
        forgotten_fen=forgotten,
    )


def entries(reader_id: int) -> QuerySet:
    """One row a movement. `kind` is reversed or withdrawn for money out, and anything else for money in."""
    shares = Share.objects.filter(reader_id=reader_id)
    withdrawals = Withdrawal.objects.filter(reader_id=reader_id)
    of_withdrawal = {
        "title": F("payee"),
        "progress": F("state"),
        "link": F("bill_number"),
        "way": F("method"),
    }

    def of_share(reward: str) -> dict[str, F | Value]:
        title, link = F(f"{reward}__title"), F(f"{reward}__public_id")
        return {"title": title, "progress": Value(""), "link": link, "way": Value("")}

    def moves(rows: QuerySet, kind: str, at: str, columns: dict, note: F | Value) -> QuerySet:
        fen = FIRST_TAKEN_FEN if rows.model is Reversal else F("amount_fen")
        return rows.values(at=F(at), kind=Value(kind), row=F("pk"), fen=fen, note=note, **columns)

    forgotten = ForgottenWins.objects.filter(reader_id=reader_id)
    reversals = Reversal.objects.filter(unit__reader=reader_id, unit__amount_fen__isnull=False)
    further = FurtherReversal.objects.filter(reversal__unit__reader=reader_id)
    given_back = withdrawals.filter(state__in=Withdrawal.GIVEN_BACK)
    return (
        moves(shares, "won", "won_at", of_share("reward"), Value(""))
        .union(
            moves(reversals, "reversed", "reversed_at", of_share("unit__reward"), Value("")),
            moves(further, "reversed", "reversed_at", of_share("reversal__unit__reward"), Value("")),
            moves(withdrawals, "withdrawn", "requested_at", of_withdrawal, Value("")),
            moves(
                given_back.filter(returned_at=None), "given_back", "settled_at", of_withdrawal, F("reason")
            ),
            moves(
                given_back.exclude(returned_at=None), "given_back", "returned_at", of_withdrawal, F("reason")
            ),
            moves(forgotten, "forgotten", "booked_at", dict.fromkeys(of_withdrawal, Value("")), Value("")),
            all=True,
        )
        .order_by("-at", "kind", "-row")
    )


@retry_deadlocks
@transaction.atomic
def reverse_share(share: Unit, *, by: User | None, reason: str, in_part: bool = False) -> Reversal:
    """Takes a won share out of its holder's wallet: all of it, or with `in_part` what the wallet covers.

    Called again for a share that was reversed in part, it takes more of it.
    """
    if share.reader_id is None or share.amount_fen is None:
        raise Refused(Outcome.WRONG_STATE, _("Only a share that was won can be reversed."))
    if by and by.pk == share.reader_id:
        raise Refused(Outcome.FORBIDDEN, YOUR_OWN)
    reader = lock_wallet(share.reader_id)
    reversal = Reversal.objects.filter(unit_id=share.pk).first()
    reversal = reversal or Reversal(unit_id=share.pk, reason=reason, kept_fen=share.amount_fen)
    if not reversal.kept_fen:
        raise Refused(Outcome.REVERSED)
    held_fen = balance_fen(share.reader_id)
    if held_fen < (1 if in_part else reversal.kept_fen):
        detail = _(
            "The wallet holds %(balance)s, which does not cover this win of %(amount)s. "
            "If a withdrawal is still unpaid, reject it first."
        )
        figures = {"balance": price(held_fen), "amount": price(reversal.kept_fen)}
        raise Refused(Outcome.INSUFFICIENT_BALANCE, detail % figures)
    taken_fen = min(held_fen, reversal.kept_fen)
    if reversal.pk:
        FurtherReversal.objects.create(reversal=reversal, amount_fen=taken_fen)
    reversal.kept_fen -= taken_fen
    reversal.save()
    Action.log(
        by, Action.Kind.REVERSE, share, f"{price(taken_fen)}, {name_of(reader, share.reader_id)}: {reason}"
    )
    return reversal
