"""Publish, change, pause, resume, end and copy a campaign. Each is one transaction, and is logged."""

from collections.abc import Iterable
from datetime import date
from functools import partial

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from readingsite.accounts.models import Action, User
from readingsite.campaigns import budget, checks, minting
from readingsite.campaigns.models import DAY, Campaign, Minted, Plan
from readingsite.core.clock import midnight
from readingsite.core.db import retry_deadlocks
from readingsite.core.fingerprints import refuse_if_changed, version_of
from readingsite.core.money import price
from readingsite.core.outcomes import Outcome, Refused
from readingsite.rewards import lifecycle, stock
from readingsite.rewards.models import Reward
from readingsite.rewards.states import not_while
from readingsite.rewards.stock import tallies

Status = Campaign.Status


def _lock_in(campaign: Campaign, *statuses: str) -> Campaign:
    current = budget.lock(campaign)
    if current.status not in statuses or current.is_over:
        raise not_while(current.state)
    return current


def _log(
    by: User | None, kind: Action.Kind, campaign: Campaign, detail: str = "", *, returning_fen: int = 0
) -> None:
    money = f"{price(budget.committed_fen(campaign) - returning_fen)} / {price(campaign.budget_fen)}"
    Action.log(
        by, kind, campaign, f"{campaign.starts_on} – {campaign.ends_on}; {money}; {detail}".strip("; ")
    )


def add_plans(campaign: Campaign, plans: Iterable[Plan]) -> None:
    """Saves new plans of a draft, with their `links`."""
    for plan in plans:
        plan.campaign = campaign
        plan.save()
        for name, chosen in plan.links.items():
            getattr(plan, name).set(chosen)


def publish(campaign: Campaign, *, by: User | None) -> None:
    open_rewards(begin_publishing(campaign, by=by))


@retry_deadlocks
@transaction.atomic
def begin_publishing(campaign: Campaign, *, by: User | None) -> list[Reward]:
    """If its first day has come, this mints what runs once. Pass that to `open_rewards` after the commit."""
    current = _lock_in(campaign, Status.DRAFT)
    refuse_if_changed(version_of(campaign), current)
    if faults := list(checks.faults(current, publishing=True)):
        raise ValidationError(faults)
    budget.check(current)
    current.status, current.published_at = Status.PUBLISHED, timezone.now()
    current.save()
    _log(by, Action.Kind.PUBLISH, current)
    campaign.refresh_from_db()
    begun = (minting.begin_minting(plan, by=by) for plan in current.plans.filter(repeat=Plan.Repeat.ONCE))
    return [reward for reward in begun if reward]


def open_rewards(rewards: Iterable[Reward]) -> None:
    for reward in rewards:
        stock.run_in_background(partial(stock.restock, reward), units=reward.stock)


def record_change(campaign: Campaign, changed: list[str], *, by: User | None) -> None:
    """After saving an edit that `budget.check` allowed, in the transaction that has held the lock since."""
    if campaign.status == Status.DRAFT or not changed:
        return
    if "ends_on" in changed:
        whole = campaign.rewards().filter(minted__plan__repeat=Plan.Repeat.ONCE)
        for reward in whole.exclude(status=Reward.Status.CLOSED):
            reward.closes_at = midnight(reward.minted.plan.last_day_to_claim() + DAY)
            lifecycle.save_edits(reward, ["closes_at"], by=by)
    _log(by, Action.Kind.EDIT, campaign, ", ".join(changed))


def _finish_preparing(campaign: Campaign) -> None:
    for reward in campaign.rewards().filter(status=Reward.Status.PREPARING):
        stock.restock(reward)


def _rewards_in(campaign: Campaign, *statuses: str) -> list[Reward]:
    """Locked. One that is still being prepared would open behind the caller's back."""
    unclosed = [stock.lock(reward) for reward in campaign.rewards().exclude(status=Reward.Status.CLOSED)]
    if any(reward.status == Reward.Status.PREPARING for reward in unclosed):
        raise Refused(Outcome.WRONG_STATE, _("One of its rewards is being made. Try again in a moment."))
    return [reward for reward in unclosed if reward.status in statuses]


def pause(campaign: Campaign, *, by: User | None) -> None:
    _finish_preparing(campaign)
    _pause(campaign, by)


@retry_deadlocks
@transaction.atomic
def _pause(campaign: Campaign, by: User | None) -> None:
    current = _lock_in(campaign, Status.PUBLISHED)
    for reward in _rewards_in(current, Reward.Status.LIVE):
        lifecycle.pause(reward, by=by)
        Minted.objects.filter(reward=reward).update(paused_with_campaign=True)
    current.status = Status.PAUSED
    current.save()
    _log(by, Action.Kind.PAUSE, current)


@retry_deadlocks
@transaction.atomic
def resume(campaign: Campaign, *, by: User | None) -> None:
    current = _lock_in(campaign, Status.PAUSED)
    current.status = Status.PUBLISHED
    current.save()
    for reward in _rewards_in(current, Reward.Status.PAUSED):
        if reward.minted.paused_with_campaign:
            lifecycle.resume(reward, by=by)
    Minted.objects.filter(plan__campaign=current).update(paused_with_campaign=False)
    _log(by, Action.Kind.RESUME, current)


def end(campaign: Campaign, *, by: User | None) -> None:
    """If the process dies after the commit, settle_rewards returns what is left."""
    _finish_preparing(campaign)
    for reward in _begin_ending(campaign, by):
        stock.run_in_background(partial(lifecycle.finish_closing, reward), units=reward.stock)


@retry_deadlocks
@transaction.atomic
def _begin_ending(campaign: Campaign, by: User | None) -> list[Reward]:
    current = _lock_in(campaign, Status.PUBLISHED, Status.PAUSED)
    rewards = _rewards_in(current, *Reward.RUNNING)
    for reward in rewards:
        lifecycle.begin_closing(reward, by=by)
    current.status, current.ended_at = Status.ENDED, timezone.now()
    current.save()
    left = tallies(list(current.rewards().filter(closed_at=None).values_list("pk", flat=True)))
    _log(by, Action.Kind.CLOSE, current, returning_fen=sum(units.free_fen for units in left.values()))
    return rewards


@transaction.atomic
def copy(campaign: Campaign, *, slug: str, starts_on: date, by: User | None) -> Campaign:
    """A draft in which every date has moved with the first day."""
    shift = starts_on - campaign.starts_on
    kept = {name: getattr(campaign, name) for name in ("title", "rules", "cover", "budget_fen")}
    draft = Campaign(slug=slug, starts_on=starts_on, ends_on=campaign.ends_on + shift, **kept)
    checks.check_days(draft)
    draft.validate_unique()
    draft.save()
    plans = list(campaign.plans.all())
    for plan in plans:
        plan.links = plan.links  # Read while it still has its key.
        plan.pk, plan._state.adding, plan.added_on = None, True, timezone.localdate()
        for name in ("first_day", "last_day", "valid_until"):
            if day := getattr(plan, name):
                setattr(plan, name, day + min(shift, date.max - day))
    add_plans(draft, plans)
    _log(by, Action.Kind.EDIT, draft, f"← {campaign.slug}")
    return draft
