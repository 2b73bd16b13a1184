"""A reward's state, which is the same for everyone, and its stage, which is how it stands for one reader."""

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from readingsite.core.outcomes import Outcome, Refused


class RewardState(models.TextChoices):
    """What a reward is called on every screen. `Reward.state_at` works it out."""

    DRAFT = "draft", _("Draft")
    PREPARING = "preparing", _("Preparing")
    SCHEDULED = "scheduled", _("Scheduled")
    LIVE = "live", pgettext_lazy("a reward's status", "Live")
    PAUSED = "paused", _("Paused")
    SOLD_OUT = "sold_out", pgettext_lazy("a reward's status", "Sold out")
    CLOSED = "closed", _("Closed")

    @property
    def refusal(self) -> Outcome | None:
        """What a grab is told in this state."""
        if self in ("draft", "preparing", "scheduled"):
            return Outcome.NOT_OPEN
        return None if self == "live" else Outcome[self.name]


def not_while(state: models.TextChoices) -> Refused:
    """For a step that a reward's or a campaign's state does not allow."""
    detail = _("That cannot be done while its status is “%(status)s”.")
    return Refused(Outcome.WRONG_STATE, detail % {"status": state.label})


# Which face a page shows, by what a grab is or would be told. The API and the scripts use these words.
STAGES: dict[Outcome | None, str] = {
    None: "ready",
    Outcome.READ_MORE: "locked",
    Outcome.NOT_OPEN: "waiting",
    Outcome.PAUSED: "paused",
    Outcome.SOLD_OUT: "over",
    Outcome.CLOSED: "over",
    Outcome.NO_TRIES_LEFT: "over",
    Outcome.WON: "yours",
    Outcome.ALREADY_YOURS: "yours",
    Outcome.REVERSED: "reversed",
}
