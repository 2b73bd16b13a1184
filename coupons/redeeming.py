"""Spending a code, and taking that or the win back. Each change locks the code's row first."""

from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from coupons import shops
from coupons.codes import CODE
from coupons.models import Code, Coupon, Redemption, UnconfirmedCode
from readingsite.accounts.doubts import won_before_doubt
from readingsite.accounts.models import BARRED, MASK, Action, User
from readingsite.core.db import exact_key, retry_deadlocks
from readingsite.core.models import Restore
from readingsite.core.money import price, yuan
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.text import fold_groups, tidy
from readingsite.rewards.models import Reversal, Unit

STATE_NAMES = {
    Outcome.USABLE: gettext_lazy("Ready to use"),
    Outcome.ALREADY_USED: gettext_lazy("Used"),
    Outcome.EXPIRED: gettext_lazy("Expired"),
    Outcome.REVERSED: gettext_lazy("Reversed"),
    Outcome.FROZEN: gettext_lazy("Account frozen"),
    Outcome.UNCONFIRMED: gettext_lazy("Unconfirmed"),
    Outcome.IN_DOUBT: gettext_lazy("Hidden for now"),
}
IS_USED = Exists(Redemption.objects.filter(live_unit=OuterRef("pk")))


def claimed_codes() -> QuerySet[Code]:
    """With all that `CodeStatus` asks of each."""
    return (
        Code.objects.filter(state=Unit.State.WON)
        .select_related("reward__coupon")
        .annotate(
            is_used=IS_USED,
            is_reversed=Exists(Reversal.objects.filter(unit=OuterRef("pk"))),
            # An account that was deleted in good standing leaves its codes usable.
            is_held=Exists(User.objects.filter(BARRED, pk=OuterRef("reader"))),
            is_unconfirmed=Exists(UnconfirmedCode.objects.filter(pk=OuterRef("pk"))),
        )
    )


def codes_shown_to(reader_id: int) -> QuerySet[Code]:
    """For the account's own pages. The counter still takes a hidden code from an owner who kept it."""
    return claimed_codes().filter(reader=reader_id).annotate(is_hidden=won_before_doubt())


@dataclass(frozen=True)
class CodeStatus:
    """Where one of `claimed_codes` stands now."""

    unit: Code
    # The order was made before a restore, so it may be the very use that the site forgot.
    for_resent_order: bool = False

    @property
    def coupon(self) -> Coupon:
        return self.unit.reward.specific

    @property
    def is_hidden(self) -> bool:
        return getattr(self.unit, "is_hidden", False)

    @property
    def shown_code(self) -> str:
        return MASK if self.is_hidden else str(self.unit.code)

    @property
    def last_day(self) -> date | None:
        return self.coupon.last_day(self.unit.won_on or timezone.localdate(self.unit.won_at))

    @property
    def outcome(self) -> Outcome:
        if self.unit.is_reversed:  # type: ignore[attr-defined]
            return Outcome.REVERSED
        if self.unit.is_used:  # type: ignore[attr-defined]
            return Outcome.ALREADY_USED
        if self.last_day and self.last_day < timezone.localdate():
            return Outcome.EXPIRED
        if self.unit.is_held:  # type: ignore[attr-defined]
            return Outcome.FROZEN
        if self.is_hidden:
            return Outcome.IN_DOUBT
        if self.unit.is_unconfirmed and not self.for_resent_order:  # type: ignore[attr-defined]
            return Outcome.UNCONFIRMED
        return Outcome.USABLE

    @property
    def name(self) -> str:
        return str(STATE_NAMES[self.outcome])

    def refuse_unless_usable(self) -> None:
        outcome = self.outcome
        if outcome is Outcome.EXPIRED and self.last_day:
            detail = _("This code has expired: its last day was %(day)s.")
            raise Refused(outcome, detail % {"day": date_format(self.last_day)})
        if outcome is Outcome.FROZEN:
            raise Refused(outcome, _("The customer's account is frozen, so this code cannot be used now."))
        if outcome is not Outcome.USABLE:
            raise Refused(outcome)

    def quote_fen(self, order_total_fen: int) -> int:
        """The discount that redeeming would give, or its refusal."""
        self.refuse_unless_usable()
        minimum_fen = self.coupon.min_spend_fen
        if order_total_fen < minimum_fen:
            detail = _("This coupon needs an order of at least %(minimum)s.") % {
                "minimum": price(minimum_fen)
            }
            raise Refused(Outcome.BELOW_MINIMUM, detail, min_spend=yuan(minimum_fen))
        return self.coupon.discount_fen(order_total_fen)


class Redeemed(NamedTuple):
    redemption: Redemption
    is_new: bool


def id_of_code(typed: str) -> int | None:
    """In any case, width or grouping. The exact code comes first, since old lists may hold AB-12 and AB12."""
    for column, text in (("code", tidy(typed).upper()), ("code_key", fold_groups(typed))):
        if CODE.fullmatch(text) and (unit := Code.objects.filter(**{column: text}).only("pk").first()):
            return unit.pk
    return None


def look_up(typed: str) -> CodeStatus:
    """An unclaimed code is as unknown as a made-up one."""
    Restore.refuse_until_resumed()
    unit = claimed_codes().filter(pk=id_of_code(typed) or 0).first()
    if unit is None:
        raise Refused(Outcome.UNKNOWN_CODE)
    return CodeStatus(unit)


def _lock(unit_id: int) -> None:
    """On its own, since a join would lock the coupon's row too and make winners wait."""
    Unit.objects.select_for_update().values("pk").get(pk=unit_id)


def _locked(unit_id: int) -> CodeStatus:
    _lock(unit_id)
    return CodeStatus(claimed_codes().get(pk=unit_id))


@retry_deadlocks
@transaction.atomic
def redeem(
    *, code: str, order_id: str, order_total_fen: int, by: User | None, resent: bool = False
) -> Redeemed:
    """For an order of `by`'s shop. Another shop's order with the same id is another order."""
    shops.refuse_if_frozen(by)
    standing = replace(_locked(look_up(code).unit.pk), for_resent_order=resent)
    unit, order_key, shop = standing.unit, exact_key(order_id), shops.shop_of(by)
    # Before any other check: a repeat gets its answer even if the code has expired since.
    if earlier := shops.own_redemptions(by, shop).filter(unit=unit, order_key=order_key).last():
        if earlier.rolled_back_at:
            raise Refused(Outcome.ROLLED_BACK)
        if earlier.order_total_fen != order_total_fen:
            raise Refused(Outcome.ORDER_MISMATCH)
        return Redeemed(earlier, is_new=False)
    shops.refuse_unless_good_at(shop, standing.coupon)
    now = timezone.now()  # Before the check, so that a code is never on record as used after its last day.
    redemption = Redemption.objects.create(
        unit=unit,
        live_unit=unit.pk,
        shop=shop,
        shop_key=shop.pk if shop else 0,
        cashier=by,
        order_id=order_id,
        order_key=order_key,
        order_total_fen=order_total_fen,
        discount_fen=standing.quote_fen(order_total_fen),
        redeemed_at=now,
        day=timezone.localdate(now),
    )
    Action.log(by, Action.Kind.REDEEM, redemption, _amounts(redemption))
    return Redeemed(redemption, is_new=True)


@retry_deadlocks
@transaction.atomic
def roll_back(redemption: Redemption, *, by: User | None, any_age: bool = False) -> None:
    """Frees the code for another order. A repeat changes nothing."""
    shops.refuse_if_frozen(by)
    Restore.refuse_until_resumed()
    if by and not shops.within_reach(by).filter(pk=redemption.pk).exists():
        raise Refused(Outcome.NOT_FOUND)
    _lock(redemption.unit_id)
    live = Redemption.objects.filter(pk=redemption.pk, rolled_back_at=None)
    if by and not any_age and live.exists() and shops.is_too_late(redemption, by):
        raise Refused(Outcome.TOO_LATE)
    if live.update(live_unit=None, rolled_back_at=timezone.now(), rolled_back_by=by):
        Action.log(by, Action.Kind.ROLL_BACK, redemption, _amounts(redemption))
    redemption.refresh_from_db()


@retry_deadlocks
@transaction.atomic
def reverse_win(unit: Unit, *, reason: str, by: User | None) -> None:
    """Makes a claimed code worthless for good. A repeat changes nothing."""
    if not claimed_codes().filter(pk=unit.pk).exists():
        raise Refused(Outcome.UNKNOWN_CODE)
    standing = _locked(unit.pk)
    if standing.outcome is Outcome.ALREADY_USED:
        raise Refused(Outcome.ALREADY_USED, _("This code has been used. Roll its redemption back first."))
    if standing.outcome is not Outcome.REVERSED:
        Reversal.objects.create(unit=standing.unit, reason=reason)
        Action.log(by, Action.Kind.REVERSE, standing.unit, reason)


def _amounts(redemption: Redemption) -> str:
    return f"{price(redemption.order_total_fen)} − {price(redemption.discount_fen)}"


def reverse_held_codes(instance: User, **signal: object) -> None:
    """Otherwise deleting a frozen account would make its codes good again."""
    if not User.objects.filter(BARRED, pk=instance.pk).exists():
        return
    for code in claimed_codes().filter(reader=instance.pk):
        if CodeStatus(code).outcome is Outcome.FROZEN:
            reverse_win(code, reason=_("The account was deleted while it was frozen or inactive."), by=None)
