"""Counts that cost a request no network call: each worker writes to a file that a scrape adds up."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Metric, multiprocess, values

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"

outcomes = Counter(
    "readingsite_outcomes", "API answers that have an outcome, from this server.", ["outcome"], registry=None
)


@contextmanager
def shared_by_workers() -> Iterator[None]:
    """Counts start from zero, in a new folder under systemd's RuntimeDirectory if there is one."""
    with tempfile.TemporaryDirectory(prefix="counters-", dir=os.environ.get("RUNTIME_DIRECTORY")) as folder:
        os.environ[FOLDER_VARIABLE] = folder
        values.ValueClass = (
            values.get_value_class()
        )  # The library chose on import, before there was a folder.
        yield


def collect() -> Iterable[Metric]:
    if FOLDER_VARIABLE in os.environ:
        return multiprocess.MultiProcessCollector(None).collect()
    return outcomes.collect()
