from typing import Any

from django.contrib import admin, messages
from django.db.models import Q
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.admin import ReasonForm
from readingsite.accounts.models import User
from readingsite.core.admin_tools import ReadOnlyAdmin, confirmed
from readingsite.wallet import admin_columns
from readingsite.wallet.reversing import reverse_share
from redpackets.models import RedPacket, Share


class ReversedFilter(admin.SimpleListFilter):
    title = _("reversal")
    parameter_name = "reversed"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", _("Reversed")), ("no", _("Not reversed"))]

    def queryset(self, request: HttpRequest, shares: Any) -> Any:
        return shares.filter(reversal__isnull=self.value() == "no") if self.value() else shares


class ShareAdmin(ReadOnlyAdmin):
    """Won shares only: a list of the free ones would tell an editor what is left to win."""

    account = staticmethod(admin_columns.account)
    amount = staticmethod(admin_columns.amount)
    list_display = fields = ["packet", "account", "amount", "won_at", "channel", "reversed"]
    list_filter = [ReversedFilter]
    search_fields = ["reader__username", "reward__title"]
    search_help_text = _("A whole username, or part of a title")
    show_full_result_count = False
    actions_detail = ["reverse"]

    def get_queryset(self, request: HttpRequest) -> Any:
        won = super().get_queryset(request).filter(state=Share.State.WON)
        # Joined, the packets would lead the query, and MySQL would sort every share to show one page.
        return won.select_related("reader", "reversal").prefetch_related("reward")

    def get_search_results(self, request: HttpRequest, shares: Any, search_term: str) -> tuple[Any, bool]:
        """Finds the reader or the packets first, so that the shares come from an index."""
        if not (term := search_term.strip()):
            return shares, False
        readers = User.objects.filter(username__iexact=term).values_list("pk", flat=True)
        packets = RedPacket.objects.filter(Q(title__icontains=term) | Q(public_id=term))
        found = Q(reader__in=list(readers)) | Q(reward__in=list(packets.values_list("pk", flat=True)))
        return shares.filter(found), False

    def offers(self, action_name: str, share: Share) -> bool:
        return not hasattr(share, "reversal")

    @admin.display(description=_("red packet"))
    def packet(self, share: Share) -> str:
        return share.reward.title

    @admin.display(description=_("reversal"))
    def reversed(self, share: Share) -> str:
        return share.reversal.reason if hasattr(share, "reversal") else "-"

    @confirmed(
        _("Reverse this win"),
        _("The amount leaves the reader's wallet for good. The share is not handed out again."),
        permissions=["pool.add_reversal"],
        form=ReasonForm,
        icon="undo",
    )
    def reverse(self, request: Any, share: Share, reason: str) -> None:
        reverse_share(share, by=request.user, reason=reason)
        messages.success(request, _("The win has been reversed."))
