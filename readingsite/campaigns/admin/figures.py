"""A campaign in figures: its calendar, and what each step will do to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from readingsite.adminkit.base import admin_url
from readingsite.campaigns import budget, checks
from readingsite.campaigns.models import Campaign, Plan
from readingsite.core.money import price
from readingsite.core.outcomes import Refused
from readingsite.rewards import guard, proof
from readingsite.rewards.admin.figures import all_paused
from readingsite.rewards.models import Reward
from readingsite.rewards.stock import tallies


@dataclass
class CalendarEntry:
    plan: Plan
    day: date
    # One of "made", "due", "coming", "missed" and "dropped".
    state: str
    reward: Any = None

    @property
    def terms(self) -> Any:
        return self.reward.specific if self.reward else self.plan

    @property
    def most_won(self) -> int:
        """The shares or codes that have been won, or still can be."""
        if not self.reward:
            return 0 if self.state in ("missed", "dropped") else self.plan.stock
        return self.reward.tally.won if self.reward.status == Reward.Status.CLOSED else self.reward.stock

    @property
    def opens_at(self) -> datetime:
        return self.reward.opens_at if self.reward else self.plan.opens_at(self.day)


def calendar(campaign: Campaign) -> list[CalendarEntry]:
    rewards = Reward.objects.for_pages().filter(minted__plan__campaign=campaign).select_related("minted")
    counts = tallies([reward.pk for reward in rewards])
    plans = {plan.pk: plan for plan in campaign.plans.all()}
    entries = []
    for reward in rewards:
        reward.tally = counts[reward.pk]
        reward.admin_url = admin_url(reward.specific)
        entries.append(CalendarEntry(plans[reward.minted.plan_id], reward.minted.day, "made", reward))
    made = {(entry.plan.pk, entry.day) for entry in entries}
    for plan in plans.values():
        to_come = set(plan.days_to_come())
        for day in plan.days:
            if (plan.pk, day) not in made and (state := _unmade(plan, day, day in to_come)):
                entries.append(CalendarEntry(plan, day, state))
    return sorted(entries, key=lambda entry: (not entry.plan.is_once, entry.opens_at, entry.plan.pk))


def _unmade(plan: Plan, day: date, to_come: bool) -> str | None:
    campaign = plan.campaign
    if to_come:
        is_due = campaign.status == Campaign.Status.PUBLISHED and day <= timezone.localdate()
        return "due" if is_due else "coming"
    if campaign.ended_at and campaign.ended_at < plan.closes_at(day):
        return "dropped"
    was_planned = campaign.published_at and campaign.published_at < plan.closes_at(day)
    return "missed" if was_planned and (plan.is_once or plan.added_on <= day) else None


def panel(campaign: Campaign) -> dict[str, Any]:
    entries = calendar(campaign)
    committed_fen = budget.committed_fen(campaign)
    return {
        "campaign": campaign,
        "entries": entries,
        "missed": sum(entry.state == "missed" for entry in entries),
        "committed_fen": committed_fen,
        "spare_fen": campaign.budget_fen - committed_fen,
        "won_fen": sum(entry.reward.tally.won_fen for entry in entries if entry.reward),
        "coupons": list(_coupons(entries)),
        "faults": [] if campaign.is_over else list(faults(campaign)),
        "warnings": [] if campaign.is_over else [*checks.warnings(campaign), *all_paused()],
    }


def faults(campaign: Campaign) -> Iterator[str]:
    """Any of these keeps a draft from being published."""
    yield from checks.faults(campaign)
    try:
        budget.check(campaign)
    except Refused as refusal:
        yield str(refusal)


def _coupons(entries: list[CalendarEntry]) -> Iterator[str]:
    coupons = [(e.terms, e.most_won) for e in entries if not e.plan.is_packet and e.most_won]
    if not coupons:
        return
    yield _("Coupons take nothing from the budget, because the site pays no money for them.")
    figures = {"codes": f"{sum(codes for _terms, codes in coupons):,}"}
    most_each = [coupon.amount_off_fen or coupon.max_discount_fen for coupon, _codes in coupons]
    if all(most_each):
        figures["most"] = price(
            sum(fen * codes for fen, (_terms, codes) in zip(most_each, coupons, strict=True))
        )
        yield _("If all %(codes)s codes are used, the shops give up to %(most)s off.") % figures
    else:
        line = _(
            "Of its %(codes)s codes, some have no largest discount, so their cost to shops has no limit."
        )
        yield line % figures


def _days(campaign: Campaign) -> str:
    figures = {"first": campaign.starts_on, "last": campaign.ends_on, "days": len(campaign.days)}
    return _("From %(first)s to %(last)s. Days: %(days)s.") % figures


def _cost(campaign: Campaign) -> str:
    figures = {"most": price(budget.committed_fen(campaign)), "budget": price(campaign.budget_fen)}
    return _("Its packets can cost at most %(most)s, of a budget of %(budget)s.") % figures


def _to_come(plans: Iterable[Plan]) -> str:
    figures = {"count": sum(len(p.days_to_come()) for p in plans), "money": price(budget.planned_fen(plans))}
    return _("Rewards still to be made: %(count)s, with %(money)s in packets.") % figures


def _left_in(rewards: QuerySet[Reward]) -> dict[str, Any]:
    kinds = dict(rewards.values_list("pk", "kind"))
    counts = tallies(list(kinds))
    return {
        "count": len(kinds),
        "money": price(sum(each.free_fen for each in counts.values())),
        "codes": f"{sum(each.free for pk, each in counts.items() if kinds[pk] == Plan.Kind.COUPON):,}",
    }


def _guards(plans: Iterable[Plan]) -> Iterator[str]:
    for plan in plans:
        if plan.days_to_come():
            words = guard.in_words(
                verified_only=plan.verified_only, wins_per_address=plan.wins_per_address, stock=plan.stock
            )
            yield checks.about(plan, " ".join(words))
            for article in plan.links["articles"] if plan.ask_questions else ():
                yield checks.about(plan, proof.guessers_sentence(article, plan.ask_questions))


def publishing(campaign: Campaign) -> Iterator[str]:
    yield from (_days(campaign), _to_come(campaign.plans.all()), _cost(campaign))
    yield from _coupons(calendar(campaign))
    yield from _guards(campaign.plans.all())
    if campaign.starts_on < timezone.localdate():
        yield _("Its first day has passed. Days that have gone by get no daily reward.")
    yield from (*faults(campaign), *checks.warnings(campaign), *all_paused())


def changing(campaign: Campaign, plans: list[Plan], committed_fen: int) -> Iterator[str]:
    saved = Campaign.objects.get(pk=campaign.pk)
    old_fen = budget.committed_fen(saved)
    changes = _("The most that it can cost goes from %(old)s to %(new)s, of a budget of %(budget)s.")
    stays = _("The most that it can cost stays at %(new)s, of a budget of %(budget)s.")
    figures = {"old": price(old_fen), "new": price(committed_fen), "budget": price(campaign.budget_fen)}
    yield (stays if committed_fen == old_fen else changes) % figures
    yield from (_days(campaign), _to_come(plans), *_guards(plans))
    yield _("Rewards already made, today's among them, keep their terms.")
    if campaign.ends_on != saved.ends_on:
        yield _("Those that are open for the whole campaign will close with its new last day.")
        for plan in plans:
            if plan.is_once and (day := plan.last_day_to_claim()) < campaign.ends_on:
                yield checks.about(plan, _("It closes after %(day)s, when its codes expire.") % {"day": day})


def pausing(campaign: Campaign) -> Iterator[str]:
    line = _("Rewards to be paused: %(count)s, with %(money)s and %(codes)s codes left.")
    yield line % _left_in(campaign.rewards().filter(status=Reward.Status.LIVE))
    yield _to_come(campaign.plans.all())


def resuming(campaign: Campaign) -> Iterator[str]:
    paused = campaign.rewards().filter(status=Reward.Status.PAUSED, minted__paused_with_campaign=True)
    yield _("Rewards to be resumed: %(count)s, with %(money)s and %(codes)s codes left.") % _left_in(paused)
    yield from (_to_come(campaign.plans.all()), *all_paused())


def ending(campaign: Campaign) -> Iterator[str]:
    line = _("Rewards to be closed: %(count)s. As of now, that returns %(money)s and %(codes)s codes.")
    yield line % _left_in(campaign.rewards().exclude(status=Reward.Status.CLOSED))
    plans = campaign.plans.all()
    figures = {"count": sum(len(p.days_to_come()) for p in plans), "money": price(budget.planned_fen(plans))}
    yield _("Rewards that will never be made: %(count)s, with %(money)s in packets.") % figures


def copying(campaign: Campaign) -> Iterator[str]:
    yield _("Plans: %(plans)s. Days: %(days)s. Budget: %(budget)s.") % {
        "plans": campaign.plans.count(),
        "days": len(campaign.days),
        "budget": price(campaign.budget_fen),
    }
