"""Takes one of the product's guards out, in this process, to show that the checks would notice."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

from django.db.backends.signals import connection_created


def _rewrite_sql(pattern: str, replacement: str) -> None:
    def wrapper(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        return execute(re.sub(pattern, replacement, sql, flags=re.DOTALL), *rest)

    def install(connection: Any, **kwargs: Any) -> None:
        if wrapper not in connection.execute_wrappers:
            connection.execute_wrappers.append(wrapper)

    connection_created.connect(install, weak=False)


def _free_row() -> None:
    """A win's UPDATE no longer asks that the row be free, so Redis's word is final."""
    _rewrite_sql(r"(UPDATE pool_unit\s.*)AND state = 'free'", r"\1")


def _wallet_lock() -> None:
    """A withdrawal no longer locks the reader's row before it reads the balance."""
    _rewrite_sql(r"(FROM `accounts_user` .*) FOR UPDATE", r"\1")


def _cursor() -> None:
    """A reader's tabs no longer share one clock."""
    from articles.reading.store import _beat

    _beat.source = _beat.source.replace(b"KEYS[5]", b"nil")
    _beat.sha = hashlib.sha1(_beat.source, usedforsecurity=False).hexdigest()


def _webhook_retry() -> None:
    """A delivery is done once it has been tried, whatever the answer."""
    from readingsite.events.posting import Answer

    Answer.is_accepted = property(lambda answer: True)  # type: ignore[method-assign, assignment]
    Answer.ends_turn = property(lambda answer: False)  # type: ignore[method-assign, assignment]


def _unknown_result() -> None:
    """A transfer that got no clear answer is taken to have failed."""
    from readingsite.wallet.payouts import transfers
    from readingsite.wallet.payouts.providers import Answer, Result

    record = transfers.record

    def hasty(row: Any, answer: Answer, **options: Any) -> None:
        is_unknown = answer.result == Result.UNKNOWN and options.get("of_send")
        record(row, Answer(Result.FAILED) if is_unknown else answer, **options)

    transfers.record = hasty


REMOVERS = {"free-row": _free_row, "wallet-lock": _wallet_lock, "cursor": _cursor}
REMOVERS["webhook-retry"] = _webhook_retry
REMOVERS["unknown-result"] = _unknown_result
