"""Keeps every released import path working. The project's own code uses only the new ones."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# "module" or "module:name" as it was released, and where it is now.
MOVED = {
    "articles.adoption": "articles.reading.sign_in_merge",
    "articles.adoption:adopt_readings": "articles.reading.sign_in_merge:merge_readings",
    "articles.api:OPENS_PER_ADDRESS": "articles.reading.api:OPENS_PER_ADDRESS",
    "articles.api:OPENS_PER_READER": "articles.reading.api:OPENS_PER_READER",
    "articles.api:OpenReadingView": "articles.reading.api:OpenReadingView",
    "articles.api:OpenedSerializer": "articles.reading.api:OpenedSerializer",
    "articles.api:ReadingSerializer": "articles.reading.api:ReadingSerializer",
    "articles.api:ReadingView": "articles.reading.api:ReadingView",
    "articles.api:StatsSerializer": "articles.reading.api:StatsSerializer",
    "articles.api:StatsView": "articles.reading.api:StatsView",
    "articles.beat_api": "articles.reading.beat_api",
    "articles.beats": "articles.reading.beats",
    "articles.figures": "articles.reading.live_time",
    "articles.flush": "articles.reading.flush",
    "articles.history": "articles.reading.history",
    "articles.reading_admin": "articles.reading.admin",
    "articles.saving": "articles.reading.saving",
    "articles.store": "articles.reading.store",
    "articles.tokens": "articles.reading.tokens",
    "articles.views:ArticleView": "readingsite.reader.article_page:ArticlePage",
    "articles.visitors": "articles.reading.visitors",
    "articles.visitors:adoption_middleware": "articles.reading.visitors:sign_in_merge_middleware",
    "coupons.claim_page": "readingsite.reader.coupon_page",
    "coupons.redeeming:Standing": "coupons.redeeming:CodeStatus",
    "readingsite.core.lean": "readingsite.core.fast_views",
    "readingsite.core.lean:LeanView": "readingsite.core.fast_views:FastView",
    "readingsite.core.store": "readingsite.core.redis_health",
    "readingsite.dashboard": "readingsite.ops.dashboard",
    "readingsite.pool.offers": "readingsite.reader.offers",
    "readingsite.pool.offers:listed": "readingsite.pool.listing:listed",
    "readingsite.pool.offers:rewards": "readingsite.pool.listing:rewards",
    "readingsite.pool.queries": "readingsite.pool.win_sql",
    "readingsite.pool.queries:Standing": "readingsite.pool.win_sql:GrabTerms",
    "readingsite.pool.queries:standing": "readingsite.pool.win_sql:grab_terms",
    "readingsite.pool.tally": "readingsite.pool.counts",
    "readingsite.pool.tally:Tally": "readingsite.pool.counts:UnitCounts",
    "readingsite.pool.urls": "readingsite.reader.urls",
    "readingsite.pool.views": "readingsite.reader.article_page",
    "readingsite.pool.views:RewardingArticleView": "readingsite.reader.article_page:ArticlePage",
    "readingsite.pool.views:offer_or_404": "readingsite.reader.offers:offer_or_404",
    "readingsite.pool.views:reward_list": "readingsite.reader.reward_list:reward_list",
    "readingsite.wallet.columns": "readingsite.wallet.admin_columns",
    "readingsite.wallet.neighbours": "readingsite.wallet.shared_addresses",
    "readingsite.wallet.steps": "readingsite.wallet.admin_steps",
    "redpackets.urls": "readingsite.reader.urls",
    "redpackets.views": "readingsite.reader.packet_page",
    "redpackets.winners:Standing": "redpackets.winners:PacketTotals",
    "redpackets.winners:standing": "redpackets.winners:totals",
}


def _old_names_by_module() -> dict[str, dict[str, str]]:
    """An old module is the very same object as its new one, so the new one must answer to its old names."""
    found: dict[str, dict[str, str]] = {}
    for old, new in MOVED.items():
        module, _, name = old.partition(":")
        if name:
            found.setdefault(MOVED.get(module, module), {})[name] = new
    return found


_OLD_NAMES = _old_names_by_module()


class _MovedModule(Loader):
    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        def look_up(name: str) -> Any:
            if name not in _OLD_NAMES[module.__name__]:
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            return resolve_name(_OLD_NAMES[module.__name__][name])

        super().exec_module(module)
        vars(module)["__getattr__"] = look_up


class OldNameFinder(MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if name in MOVED:
            return ModuleSpec(name, _MovedModule())
        if name in _OLD_NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin)
            return spec
        return None
