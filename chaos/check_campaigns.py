"""Campaigns: every answer against the rows, each reward made once, and no budget passed."""

from collections import Counter

from chaos.campaigns import COST_FEN, PLANS
from chaos.findings import Findings
from chaos.journal import UNKNOWN, Journal
from chaos.tables import Tables


def check(journal: Journal, tables: Tables, found: Findings) -> None:
    budgets, rows = tables.budgets(), tables.campaign_rewards()
    calls = journal.of("campaign")
    for call in calls:
        slug = call.request.subject
        if call.succeeded:
            found.require(slug in budgets, f"campaign {slug} was published, and is gone")
        elif call.outcome not in UNKNOWN:
            is_true = call.outcome == "over_budget" and slug not in budgets
            found.require(is_true, f"campaign {slug} was told `{call.outcome}`")
    for slug, times in Counter(call.request.subject for call in calls if call.status == 201).items():
        found.require(times == 1, f"campaign {slug} was created {times} times")
    for slug, budget_fen in budgets.items():
        own = [row for row in rows if row.campaign == slug]
        held_fen = sum(row.total_fen or 0 for row in own)
        found.require(max(held_fen, COST_FEN) <= budget_fen, f"campaign {slug} is over its budget")
        keys = [(row.plan, row.day) for row in own if row.plan]
        found.require(len(set(keys)) == len(own), f"campaign {slug} has a reward that no plan's day owns")
        found.require(len({plan for plan, _day in keys}) == PLANS, f"a plan of campaign {slug} made nothing")
