"""Drives a site with wrk."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.results import Figure, check, ratios
from tools.http_client import headers
from tools.servers import Site

CONNECTIONS = 32
# wrk hangs up on its last requests. The site still finishes them, and must before anything is counted.
SETTLE_SECONDS = 1


class Load(NamedTuple):
    answers: int
    per_second: float
    p99_ms: float

    def check_stored(self, stored: int, what: str) -> None:
        """Each connection may have had one more request under way when wrk stopped."""
        check(
            self.answers <= stored <= self.answers + CONNECTIONS,
            f"{self.answers:,} {what} were answered, and {stored:,} are stored",
        )


def post(route: str, session: str = "", reader_id: int = 0, /, **body: Any) -> str:
    content = json.dumps(body) if body else ""
    fields = {"Host": "127.0.0.1", "Content-Length": len(content), **headers(session, reader_id)}
    lines = [f"POST /api/v1/{route} HTTP/1.1", *(f"{name}: {value}" for name, value in fields.items())]
    return "\r\n".join([*lines, "", content])


def drive(site: Site, requests: Iterable[str], *, seconds: int, status: int) -> Load:
    """Fails the check unless every answer has this status."""
    with tempfile.NamedTemporaryFile() as file:
        file.write("\f".join(requests).encode())
        file.flush()
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=30s"]
        script = Path(__file__).with_suffix(".lua")
        output = subprocess.check_output([*command, f"-s{script}", site.url, "--", file.name])
    site.answers()  # It queues behind them.
    time.sleep(SETTLE_SECONDS)
    result = json.loads(output.splitlines()[-1])
    check(
        result["statuses"].keys() == {str(status)} and not result["broken"],
        f"every answer should be {status}, but they were {result['statuses']}, "
        f"with {result['broken']} socket errors\n{site.log()[-2000:]}",
    )
    answers = result["statuses"][str(status)]
    return Load(answers, answers / result["us"] * 1e6, result["p99_us"] / 1000)


def compare(name: str, product: list[Load], other: list[Load], *, at_least: float | None = None) -> Figure:
    def describe(loads: list[Load]) -> str:
        rate, p99_ms = median(load.per_second for load in loads), median(load.p99_ms for load in loads)
        return f"{rate:,.0f}/s (p99 {p99_ms:,.1f} ms)"

    ratio, spread = ratios([load.per_second for load in product], [load.per_second for load in other])
    answers = sum(load.answers for load in product + other)
    detail = f"{describe(product)} against {describe(other)}; {spread}; {answers:,} answers, none unexpected"
    return Figure(name, ratio, "×", detail, at_least=at_least)
