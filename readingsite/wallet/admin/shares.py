from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldBooleanWidget

from readingsite.accounts.admin.finding import readers_named
from readingsite.accounts.models import SignedInRequest
from readingsite.adminkit.base import ReadOnlyAdmin
from readingsite.adminkit.confirming import ReasonForm, confirmed
from readingsite.core.money import price
from readingsite.core.outcomes import Text
from readingsite.wallet.admin import columns
from readingsite.wallet.ledger import balance_fen, reverse_share
from redpackets.models import RedPacket, Share


class ReverseShareForm(ReasonForm):
    in_part = forms.BooleanField(
        label=_("If the wallet holds less, take what is there"), required=False, widget=UnfoldBooleanWidget
    )


def _standing_fen(share: Any) -> int:
    return share.reversal.kept_fen if hasattr(share, "reversal") else share.amount_fen


def _figures(share: Any) -> list[str]:
    figures = {"amount": price(_standing_fen(share)), "balance": price(balance_fen(share.reader_id))}
    return [_("To take back: %(amount)s. The wallet holds %(balance)s.") % figures]


class ReversedFilter(admin.SimpleListFilter):
    title = _("reversal")
    parameter_name = "reversed"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Text]]:
        return [("yes", _("Reversed")), ("no", _("Not reversed"))]

    def queryset(self, request: HttpRequest, shares: QuerySet[Share]) -> QuerySet[Share]:
        return shares.filter(reversal__isnull=self.value() == "no") if self.value() else shares


class ShareAdmin(ReadOnlyAdmin):
    """Won shares only: a list of the free ones would tell an editor what is left to win."""

    account = staticmethod(columns.account)
    amount = staticmethod(columns.amount)
    list_display = fields = ["packet", "account", "amount", "won_at", "channel", "reversed"]
    list_filter = [ReversedFilter]
    search_fields = ["reader__username", "reward__title"]
    search_help_text = _("Part of a title, or a reader's whole name, phone number or payee")
    show_full_result_count = False
    actions_detail = ["reverse"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Share]:
        won = super().get_queryset(request).filter(state=Share.State.WON)
        # Joined, the packets would lead the query, and MySQL would sort every share to show one page.
        return won.select_related("reversal").prefetch_related("reward", "reader")

    def get_search_results(
        self, request: HttpRequest, shares: QuerySet[Share], search_term: str
    ) -> tuple[QuerySet[Share], bool]:
        """Finds the reader or the packets first, so that the shares come from an index."""
        if not (term := search_term.strip()):
            return shares, False
        readers = readers_named(request, term)
        packets = RedPacket.objects.filter(Q(title__icontains=term) | Q(public_id=term))
        found = Q(reader__in=readers) | Q(reward__in=list(packets.values_list("pk", flat=True)))
        return shares.filter(found), False

    def offers(self, action_name: str, share: Share) -> bool:
        return bool(_standing_fen(share))

    @admin.display(description=_("red packet"))
    def packet(self, share: Share) -> str:
        return share.reward.title

    @admin.display(description=_("reversal"))
    def reversed(self, share: Share) -> str:
        if not hasattr(share, "reversal"):
            return "-"
        figures = {"reason": share.reversal.reason, "amount": price(share.reversal.kept_fen)}
        return (
            _("%(reason)s (%(amount)s not taken back)") % figures
            if share.reversal.kept_fen
            else share.reversal.reason
        )

    @confirmed(
        _("Reverse this win"),
        _("The amount leaves the reader's wallet for good. The share is not handed out again."),
        permissions=["pool.add_reversal"],
        form=ReverseShareForm,
        figures=_figures,
        icon="undo",
    )
    def reverse(self, request: SignedInRequest, share: Share, reason: str, in_part: bool) -> None:
        if kept_fen := reverse_share(share, by=request.user, reason=reason, in_part=in_part).kept_fen:
            in_part_only = _("The win is reversed only in part. Not taken back: %(amount)s.")
            messages.warning(request, in_part_only % {"amount": price(kept_fen)})
        else:
            messages.success(request, _("The win has been reversed."))
