"""Draft, publish, edit, pause, resume and close. Call these outside any transaction, but for save_edits
and begin_new.
"""

from collections.abc import Collection, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from readingsite.accounts.models import Action, User
from readingsite.core.db import retry_deadlocks
from readingsite.core.models import Restore
from readingsite.core.outcomes import Outcome, Refused
from readingsite.rewards import guard, proof, redis, stock
from readingsite.rewards.models import MOST_ARTICLES, Pause, Reward, Unit
from readingsite.rewards.states import not_while

Status = Reward.Status
TOO_MANY_ARTICLES = gettext_lazy("Choose at most 50 articles, or let any article count.")
NOT_COPIED = {"id", "reward_ptr", "opens_at", "closes_at", "read_since"}


def _lock_in(reward: Reward, *statuses: str) -> Reward:
    current = stock.lock(reward)
    if current.status not in statuses:
        raise not_while(current.state)
    return current


def _default_cap(reward: Reward) -> int:
    return guard.default_wins_per_address(verified_only=reward.verified_only, stock=reward.stock)


def checked_draft(model: type[Reward], terms: Mapping[str, Any]) -> Reward:
    """An unsaved reward, or ValidationError. `terms` are by field name, with a list for a many-to-many."""
    links = {field.name for field in model._meta.many_to_many}
    reward = model(**{name: value for name, value in terms.items() if name not in links})
    if len(terms.get("articles", ())) > MOST_ARTICLES:
        raise ValidationError({"articles": TOO_MANY_ARTICLES})
    reward.has_articles = bool(terms.get("articles"))
    reward.full_clean(exclude=["kind"], validate_unique=False, validate_constraints=False)
    return reward


@transaction.atomic
def begin_new(model: type[Reward], terms: Mapping[str, Any], *, by: User | None) -> Reward:
    """Makes a reward and begins to publish it. Once that has committed, call `stock.restock`."""
    reward = checked_draft(model, terms)
    reward.save()
    for field in model._meta.many_to_many:
        if terms.get(field.name):
            getattr(reward, field.name).set(terms[field.name])
    begin_publishing(reward, by=by)
    return reward


def publish(reward: Reward, *, by: User | None) -> None:
    begin_publishing(reward, by=by)
    stock.restock(reward)


@transaction.atomic
def begin_publishing(reward: Reward, *, by: User | None) -> None:
    """Fixes the terms. `stock.restock`, or failing that settle_rewards, mints the units and opens it."""
    _lock_in(reward, Status.DRAFT)
    reward.refresh_from_db()
    now = timezone.now()
    if reward.closes_at and reward.closes_at <= now:
        raise ValidationError({"closes_at": _("The closing time has already passed.")})
    reward.opens_at = reward.opens_at or now
    reward.has_articles = reward.articles.exists()
    if reward.since_publishing and reward.asks_reading:
        reward.read_since = reward.read_since or now
    reward.pending = reward.prepare_to_publish()
    if reward.wins_per_address is None:
        reward.wins_per_address = _default_cap(reward)
    reward.full_clean()
    if reward.min_read_percent or reward.ask_questions:
        proof.check(
            reward, [reward.article] if reward.article else list(reward.articles.defer("body")), lock=True
        )
    reward.status, reward.stocked_at = Status.PREPARING, now
    reward.save()
    Action.log(by, Action.Kind.PUBLISH, reward, reward.specific.log_terms())


@transaction.atomic
def save_edits(reward: Reward, fields: Collection[str], *, by: User | None) -> None:
    """Writes only these fields, so a form opened a while ago undoes nothing that happened since."""
    current = stock.lock(reward)
    if current.status != Status.DRAFT:
        if not set(fields) <= set(reward.EDITABLE_ONCE_PUBLISHED):
            raise Refused(Outcome.WRONG_STATE, _("It has been published, so its terms are fixed."))
        if current.status == Status.CLOSED and "closes_at" in fields:
            raise Refused(Outcome.WRONG_STATE, _("It has closed, and cannot open again."))
        if fields:
            Action.log(by, Action.Kind.EDIT, reward, "; ".join(f"{f}={getattr(reward, f)}" for f in fields))
    # The caller writes a many-to-many, while it still holds this lock.
    reward.save(update_fields=set(fields) - {field.name for field in reward._meta.many_to_many})
    if current.status != Status.DRAFT:
        redis.announce(reward)


@transaction.atomic
def duplicate(reward: Reward) -> Reward:
    """A draft with the same terms and no times. If it counted from a time, the copy does from publishing."""
    fields = [f for f in reward._meta.concrete_fields if f.editable and f.name not in NOT_COPIED]
    terms = {f.attname: getattr(reward, f.attname) for f in fields}
    terms["since_publishing"] |= bool(reward.read_since)
    terms["stock"] = reward.stock_of_a_copy()
    if reward.wins_per_address == _default_cap(reward):
        terms["wins_per_address"] = None  # So that it follows the copy's own stock.
    copy = type(reward)._default_manager.create(has_articles=reward.has_articles, **terms)
    for field in reward._meta.many_to_many:
        getattr(copy, field.name).set(getattr(reward, field.name).all())
    return copy


def pause(reward: Reward, *, by: User | None) -> None:
    _move(reward, (Status.LIVE,), Status.PAUSED, Action.Kind.PAUSE, by)


def resume(reward: Reward, *, by: User | None) -> None:
    _move(reward, (Status.PAUSED,), Status.LIVE, Action.Kind.RESUME, by)


def close(reward: Reward, *, by: User | None) -> None:
    begin_closing(reward, by=by)
    finish_closing(reward)


def begin_closing(reward: Reward, *, by: User | None) -> None:
    """`finish_closing`, or failing that settle_rewards, returns what is left."""
    # The status commits first and alone: locking the reward and then its units would deadlock with a grab.
    _move(reward, Reward.RUNNING, Status.CLOSED, Action.Kind.CLOSE, by)


def _move(reward: Reward, sources: Collection[str], target: str, kind: Action.Kind, by: User | None) -> None:
    @retry_deadlocks
    @transaction.atomic
    def commit() -> None:
        _lock_in(reward, *sources)
        # Pausing a campaign locks its rewards too, so this answer holds until the commit.
        if target == Status.LIVE and reward.campaign_is_paused():
            raise Refused(Outcome.WRONG_STATE, _("Its campaign is paused. Resume the campaign first."))
        Reward.objects.filter(pk=reward.pk).update(status=target)
        Action.log(by, kind, reward)

    commit()
    reward.status = target
    redis.announce(reward)


def finish_closing(reward: Reward) -> None:
    """Each unit goes to a late grab or is returned, whichever reaches its row first."""
    free = Unit.objects.filter(reward_id=reward.pk, state=Unit.State.FREE)
    while ids := list(free.order_by("pk").values_list("pk", flat=True)[: stock.CHUNK]):
        retry_deadlocks(free.filter(pk__in=ids).update)(state=Unit.State.RETURNED)
    _forget_address_keys(reward)
    retry_deadlocks(Reward.objects.filter(pk=reward.pk, closed_at=None).update)(closed_at=timezone.now())
    redis.announce(reward, reload=True)


def _forget_address_keys(reward: Reward) -> None:
    keyed = Unit.objects.filter(reward_id=reward.pk, state=Unit.State.WON, address_key__isnull=False)
    ids = [0]
    while ids := list(
        keyed.filter(pk__gt=ids[-1]).order_by("pk").values_list("pk", flat=True)[: stock.CHUNK]
    ):
        retry_deadlocks(Unit.objects.filter(pk__in=ids).update)(address_key=None)


def set_all_paused(paused: bool, *, by: User | None) -> None:
    """The switch over every reward. Each keeps its own status underneath."""
    if not paused:
        Restore.refuse_until_resumed()
    with transaction.atomic():
        changed = Pause.objects.get_or_create()[1] if paused else Pause.objects.all().delete()[0]
        if changed:
            Action.log(by, Action.Kind.PAUSE_ALL if paused else Action.Kind.RESUME_ALL, Pause())
    for reward in Reward.objects.filter(status=Status.LIVE):
        redis.announce(reward)
