"""What one campaign, or each of them, brought and cost, and whether its readers kept coming."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain
from typing import Any

from django.db.models import Q, Sum
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from readingsite.campaigns.models import Campaign
from readingsite.events.models import Reason
from readingsite.events.reminders import figures as reminders
from readingsite.reports.campaign_summaries import RETURN_DAYS, campaigns, last_day, stale_campaign_days
from readingsite.reports.day_summaries import OTHER
from readingsite.reports.freshness import Behind, catch_up
from readingsite.reports.layout import (
    MONEY,
    NUMBER,
    PERCENT,
    TEXT,
    Chart,
    Figure,
    Kind,
    Link,
    Report,
    Table,
    channel_name,
    channels_note,
    in_yuan,
    ratio,
)
from readingsite.reports.models import CampaignDay, RewardDay
from readingsite.reports.periods import Period
from readingsite.reports.reward_report import BARS, reading_warnings
from readingsite.reports.reward_summaries import published, stale_rewards
from readingsite.reports.trial_report import trial_tables

Numbers = Counter[str]
Places = dict[tuple[date, str], Numbers]


def whole_campaign(campaign: Campaign) -> Period:
    return Period(campaign.starts_on, last_day(campaign))


def _catch_up(listed: list[Campaign]) -> Behind | None:
    rewards = published().filter(minted__plan__campaign__in=listed)
    return catch_up(chain(stale_rewards(rewards), stale_campaign_days(listed)))


def _summaries(campaign: Campaign) -> dict[date, CampaignDay]:
    return {row.day: row for row in CampaignDay.objects.filter(campaign=campaign)}


def _places(campaign: Campaign, summaries: dict[date, CampaignDay]) -> Places:
    places: Places = defaultdict(Counter)
    for day, summary in summaries.items():
        for tag, numbers in summary.by_channel.items() if day in whole_campaign(campaign) else ():
            places[day, tag].update(numbers)
    rows = RewardDay.objects.filter(reward__minted__plan__campaign=campaign)
    sums = rows.values_list("day", "channel", "reward__kind")
    for day, tag, kind, qualified, won, fen in sums.annotate(Sum("qualified"), Sum("won"), Sum("cost_fen")):
        money = "discounts" if kind == "coupon" else "spent"
        places[day, tag].update({"qualified": int(qualified), "won": int(won), money: int(fen)})
    return places


def _within(places: Places, period: Period) -> Places:
    return {place: numbers for place, numbers in places.items() if place[0] in period}


def _total(parts: Iterable[Numbers]) -> Numbers:
    return sum(parts, Counter())


def _grouped(places: Places, part: int) -> dict[Any, Numbers]:
    groups: dict[Any, Numbers] = defaultdict(Counter)
    for place, numbers in places.items():
        groups[place[part]].update(numbers)
    return groups


def _columns() -> list[tuple[str, Kind]]:
    counts = [_("Readers"), _("New readers"), _("Returning readers"), _("Times qualified"), _("Times won")]
    return [*((label, NUMBER) for label in counts), (_("Spent"), MONEY), (_("Coupon discounts"), MONEY)]


def _cells(numbers: Numbers, *, one_day: bool = False) -> list[Any]:
    """In the order of `_columns`. Over several days, a person counts on their first."""
    readers, new = numbers["readers" if one_day else "first"], numbers["new"]
    money = in_yuan(numbers["spent"]), in_yuan(numbers["discounts"])
    return [readers, new, readers - new, numbers["qualified"], numbers["won"], *money]


def _rank(tag: str, numbers: Numbers) -> tuple[Any, ...]:
    return tag == OTHER, -numbers["readers"], -numbers["won"], tag


def _notes() -> list[str]:
    return [
        _("Readers spent time on the campaign's articles, signed in or not. The new had never read here."),
        _("A day counts all its readers. Totals and channels count each once, where they first came."),
        _("Someone who qualifies for three rewards, or wins three, counts three times."),
        _("Spent is the packets' money that was won and not reversed. Coupons take nothing from the budget."),
        _("Streaks and return count accounts only. Streaks always cover the whole campaign."),
        _("To come back is to read any article on exactly that day. A dash means that it is not over yet."),
        channels_note(),
    ]


def _day_rows(places: Places, days: list[date]) -> list[list[Any]]:
    by_day, rows = _grouped(places, 0), []
    for day in days:
        so_far = sum(numbers["spent"] for each, numbers in by_day.items() if each <= day)
        cells = [*_cells(by_day[day], one_day=True), in_yuan(so_far)]
        rows.append([day, *(cell if day <= timezone.localdate() else None for cell in cells)])
    return rows


def _reminder_tables(campaign: Campaign, period: Period) -> list[Table]:
    counts = {key: numbers for key, numbers in reminders.of_campaign(campaign).items() if key[0] in period}
    if not counts:
        return []
    groups = [((day, Reason(reason).label), numbers) for (day, reason), numbers in counts.items()]
    rows = [
        (day, str(reason), *(numbers[name] for name in reminders.COUNTS))
        for (day, reason), numbers in [((_("All days"), _("All reasons")), _total(counts.values())), *groups]
    ]
    steps = [
        pgettext("reminders", "Due"),
        pgettext("reminders", "Sent"),
        pgettext("reminders", "Opened"),
        pgettext("reminders", "Read"),
    ]
    columns = [(_("Day"), TEXT), (_("Reason"), TEXT), *((label, NUMBER) for label in steps)]
    note = _(
        "A reminder is opened when its link is followed, "
        "and read if its reader then reads, signed in, that day."
    )
    return [Table("reminders", _("Reminders"), columns, rows, notes=[note])]


def campaign_report(campaign: Campaign, period: Period) -> Report:
    behind = _catch_up([campaign])
    summaries = _summaries(campaign)
    every_place = _places(campaign, summaries)
    places, columns = _within(every_place, period), _columns()
    days = [day for day in whole_campaign(campaign).days if day in period]
    day_rows = _day_rows(every_place, days)
    channels = sorted(_grouped(places, 1).items(), key=lambda pair: _rank(*pair))
    channel_rows = [[channel_name(tag), *_cells(numbers)] for tag, numbers in channels]
    place_rows = [
        [day, channel_name(tag), *_cells(places[day, tag], one_day=True)]
        for day, tag in sorted(places, key=lambda place: (place[0], _rank(place[1], places[place])))
    ]

    def chart(title: str, shape: str, rows: list[list[Any]], *shown: int) -> Chart:
        series = {columns[n][0]: [row[n + 1] for row in rows] for n in shown}
        return Chart(title, shape, [row[0] for row in rows], series)

    budget, spent_fen = in_yuan(campaign.budget_fen), _total(places.values())["spent"]
    spending = {_("Spent so far"): [row[-1] for row in day_rows], _("Budget"): [budget] * len(days)}
    return_chart, return_table = returns(summaries, [day for day in days if day <= timezone.localdate()])
    streak_charts, streak_tables = drop_offs(campaign, summaries)
    totals, day, channel = _cells(_total(places.values())), (_("Day"), TEXT), (_("Channel"), TEXT)
    notes = dict.fromkeys([_("Times qualified"), _("Times won")], _("A person counts once for each reward"))
    return Report(
        [
            *(
                Figure(label, kind, value, notes.get(label, ""))
                for (label, kind), value in zip(columns, totals, strict=True)
            ),
            Figure(_("Budget"), MONEY, budget),
            Figure(_("Budget spent"), PERCENT, ratio(100 * spent_fen, campaign.budget_fen)),
        ],
        [
            chart(_("By day"), "line", day_rows, 0, 1, 3, 4),
            chart(_("By channel"), "bar", channel_rows[:BARS], 0, 1, 3, 4),
            Chart(_("Spent against the budget"), "line", days, spending, MONEY),
            return_chart,
            *streak_charts,
        ],
        [
            Table("days", _("By day"), [day, *columns, (_("Spent so far"), MONEY)], day_rows),
            Table("channels", _("By channel"), [channel, *columns], channel_rows),
            return_table,
            *trial_tables(
                period.q & Q(reward__minted__plan__campaign=campaign),
                lambda group: group.won_in_campaign_before,
            ),
            *streak_tables,
            *_reminder_tables(campaign, period),
            Table("days-channels", _("By day and channel"), [day, channel, *columns], lambda: place_rows),
        ],
        notes=_notes(),
        warnings=reading_warnings(
            list(campaign.rewards().select_related("article").defer("article__body")), period
        ),
        behind=behind,
    )


def campaigns_report(period: Period) -> Report:
    """Each campaign that has a day in the period, whole."""
    then = campaigns().filter(starts_on__lte=period.end, ends_on__gte=period.start)
    listed = [each for each in then.order_by("-starts_on", "-pk") if last_day(each) >= period.start]
    behind = _catch_up(listed)
    totals = {each: _total(_places(each, _summaries(each)).values()) for each in listed}
    rows = [
        (
            Link(each.title, reverse("campaign_report", args=[each.pk])),
            each.starts_on,
            *_cells(numbers),
            in_yuan(each.budget_fen),
            str(each.state.label),
        )
        for each, numbers in totals.items()
    ]
    columns = [
        (_("Campaign"), TEXT),
        (_("From"), TEXT),
        *_columns(),
        (_("Budget"), MONEY),
        (_("Status"), TEXT),
    ]
    top, total = listed[:BARS], _total(totals.values())
    money = {
        _("Spent"): [in_yuan(totals[each]["spent"]) for each in top],
        _("Budget"): [in_yuan(each.budget_fen) for each in top],
    }
    wholes = [whole_campaign(each) for each in listed] or [period]
    covers = Period(min(each.start for each in wholes), max(each.end for each in wholes))
    return Report(
        [
            Figure(_("Campaigns"), NUMBER, len(listed)),
            Figure(_("Times won"), NUMBER, total["won"]),
            Figure(_("Spent"), MONEY, in_yuan(total["spent"])),
            Figure(_("Budget"), MONEY, in_yuan(sum(each.budget_fen for each in listed))),
        ],
        [Chart(_("Spent against the budget"), "bar", [each.title for each in top], money, MONEY)],
        [Table("campaigns", _("Campaigns"), columns, rows, covers)],
        covers=covers,
        notes=[_("Each campaign that has a day in this range is shown whole."), *_notes()[:4]],
        behind=behind,
    )


Summaries = Mapping[date, CampaignDay]
GROUPS = ("winners", "others")


def _size(summaries: Summaries, day: date, group: str, later: int = 0) -> int:
    row = summaries.get(day + timedelta(later))
    return row.cohorts.get(f"{group}+{later}", 0) if row else 0


def _over(days: list[date], later: int) -> list[date]:
    """Those whose day of return is over."""
    return [day for day in days if day + timedelta(later) < timezone.localdate()]


def _rate(summaries: Summaries, days: list[date], group: str, later: int) -> Decimal | None:
    over = _over(days, later)
    back = sum(_size(summaries, day, group, later) for day in over)
    return ratio(100 * back, sum(_size(summaries, day, group) for day in over))


def returns(summaries: Summaries, days: list[date]) -> tuple[Chart, Table]:
    def cells(some: list[date]) -> list[Any]:
        sizes = [sum(_size(summaries, day, group) for day in some) for group in GROUPS]
        return [*sizes, *(_rate(summaries, some, group, later) for later in RETURN_DAYS for group in GROUPS)]

    title, names = _("Who came back"), [_("Winners"), _("Other readers")]
    whens = [_("Next day"), _("Seventh day")]
    # A missing bar would read as zero, so the chart leaves out what has not come.
    come = [later for later in RETURN_DAYS if _over(days, later)]
    series = {
        name: [_rate(summaries, days, group, later) for later in come]
        for name, group in zip(names, GROUPS, strict=True)
    }
    columns = [
        (_("Day"), TEXT),
        *((name, NUMBER) for name in names),
        *((f"{when} · {name}", PERCENT) for when in whens for name in names),
    ]
    rows = [(_("All days"), *cells(days)), *((day, *cells([day])) for day in days)] if days else []
    caution = _(
        "This is no controlled trial. Keen readers are likelier both to win and to come back, "
        "so a gap does not show that winning caused it."
    )
    return Chart(title, "bar", whens[: len(come)], series, PERCENT, caution), Table(
        "return", title, columns, rows
    )


def drop_offs(campaign: Campaign, summaries: Summaries) -> tuple[list[Chart], list[Table]]:
    charts, rows = [], []
    days_so_far = (min(timezone.localdate(), last_day(campaign)) - campaign.starts_on).days + 1
    for reward in campaign.rewards().filter(streak_days__gt=0):
        reached: Counter[str] = Counter()
        for summary in summaries.values():
            reached.update(summary.streaks.get(str(reward.pk), {}))
        lengths = range(1, reward.streak_days + 1)
        readers = [reached[str(n)] if n <= days_so_far else None for n in lengths]
        title = _("Days in a row: %(reward)s") % {"reward": reward.title}
        labels = [str(n) for n in lengths if n <= days_so_far]
        charts.append(Chart(title, "bar", labels, {_("Readers"): readers[: len(labels)]}))
        rows += [
            (reward.title, n, count, None if count is None else ratio(100 * count, readers[0]))
            for n, count in zip(lengths, readers, strict=True)
        ]
    columns = [
        (_("Reward"), TEXT),
        (_("Days in a row"), NUMBER),
        (_("Readers"), NUMBER),
        (_("Of those who began"), PERCENT),
    ]
    covers = Period(campaign.starts_on, last_day(campaign))
    return charts, [Table("streaks", _("How far streaks got"), columns, rows, covers)] if rows else []
