"""The payment providers. Each is off until it is configured, and its library is loaded only then."""

from readingsite.wallet.payouts.providers.interface import (
    Answer,
    BadNotification,
    Limits,
    Provider,
    Result,
    Transfer,
)

__all__ = ["Answer", "BadNotification", "Limits", "Provider", "Result", "Transfer", "turned_on"]


def turned_on() -> dict[str, Provider]:
    """The providers that can pay, by method: "wechat" and "alipay"."""
    return {}
