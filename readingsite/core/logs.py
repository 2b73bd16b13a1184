import logging
import time

_logged_at: dict[str, float] = {}


class NoRefusals(logging.Filter):
    """Keeps a crowd's `sold_out` and `unavailable` answers out of the log. Crashes still get in."""

    def filter(self, record: logging.LogRecord) -> bool:
        return getattr(record, "status_code", 500) == 500


def log_outage(service: str, error: BaseException) -> None:
    """At most a line every ten seconds for each service, however large the crowd."""
    if time.monotonic() - _logged_at.get(service, float("-inf")) > 10:
        _logged_at[service] = time.monotonic()
        logging.getLogger("readingsite").warning("%s failed: %s: %s", service, type(error).__name__, error)
