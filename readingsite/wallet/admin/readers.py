"""What finance adds to the accounts' admin: one page for a reader, and one step for a farm."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from articles.models import Reading
from coupons.models import Code
from coupons.redeeming import IS_USED
from readingsite.accounts.admin.users import UserAdmin
from readingsite.accounts.models import Doubt, SignedInRequest, User, label_of
from readingsite.adminkit.confirming import Figure, Preview, confirmed_many, rows_shown
from readingsite.core.db import one_snapshot
from readingsite.core.money import price
from readingsite.core.outcomes import Outcome, Refused
from readingsite.wallet.admin import doubt_page, steps
from readingsite.wallet.fraud import farms
from readingsite.wallet.fraud.suspicions import neighbours
from readingsite.wallet.ledger import balance_fen
from readingsite.wallet.models import Payee, Withdrawal
from redpackets.models import Share

LATEST = 50
TO_SEE = ["accounts.view_user", "wallet.view_withdrawal", "redpackets.view_share"]
TO_CLEAR = ["accounts.freeze_user", "wallet.pay_withdrawal", "pool.add_reversal"]


def _readers_and_staff(request: SignedInRequest, selected: QuerySet[User]) -> tuple[list[User], list[User]]:
    chosen = list(selected.order_by("pk")[: farms.MOST_ACCOUNTS + 1])
    if len(chosen) > farms.MOST_ACCOUNTS:
        raise Refused(Outcome.INVALID, _("Choose at most 200 accounts at a time."))
    # Colleagues share the office's address, so they are easily swept up. Freeze one on their own page.
    readers = [user for user in chosen if not user.is_staff and request.user.may_act_on(user)]
    return readers, [user for user in chosen if user not in readers]


def _farm_preview(request: SignedInRequest, selected: QuerySet[User]) -> Preview:
    readers, spared = _readers_and_staff(request, selected)
    found = farms.foresee([reader.pk for reader in readers])
    figures = [
        Figure(_("Accounts to freeze"), str(len(readers))),
        Figure(_("Withdrawals to reject"), f"{found.withdrawals:,}", price(found.rejected_fen)),
        Figure(_("Money to take back"), price(found.reversed_fen)),
        Figure(_("Unused codes to reverse"), f"{found.codes:,}"),
        Figure(_("Already paid"), price(found.paid_fen)),
    ]
    context = {"readers": readers, "spared": spared, "figures": found}
    return Preview(figures, rows_shown(readers), "admin/wallet/confirm_farm.html", context)


class ReaderAdmin(UserAdmin):
    actions = ["clear_farm"]
    change_form_outer_before_template = "admin/wallet/account_link.html"

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.overview)
        doubts = self.admin_site.admin_view(self.doubts)
        return [
            path("<int:reader_id>/overview/", view, name="wallet_reader"),
            path("<int:reader_id>/farms/", doubts, name="wallet_reader_farms"),
            path("farms/", doubts, name="wallet_farms"),
            *super().get_urls(),
        ]

    def has_clear_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perms(TO_CLEAR)

    def doubts(self, request: SignedInRequest, reader_id: int | None = None) -> HttpResponse:
        if not request.user.has_perms(TO_SEE):
            raise PermissionDenied
        if reader_id is not None:
            self.object_or_404(request, str(reader_id))
        return doubt_page.show(self, request, reader_id, may_decide=self.has_clear_permission(request))

    def overview(self, request: SignedInRequest, reader_id: int) -> HttpResponse:
        """It opens for a deleted account too, whose money is still in the books."""
        if not request.user.has_perms(TO_SEE):
            raise PermissionDenied
        reader = User.objects.filter(pk=reader_id).first()
        shares = Share.objects.filter(reader=reader_id).select_related("reward", "reversal")
        if reader_id.bit_length() > 63 or not (reader or shares.exists()):
            raise Http404
        codes = (
            Code.objects.filter(reader=reader_id).select_related("reward", "reversal").annotate(used=IS_USED)
        )
        readings = Reading.objects.filter(reader=reader_id).order_by("-pk")
        with one_snapshot():
            balance, figures = balance_fen(reader_id), farms.foresee([reader_id])
        return self.page(
            request,
            "admin/wallet/overview.html",
            title=label_of(reader, reader_id),
            reader=reader,
            reader_id=reader_id,
            balance_fen=balance,
            figures=figures,
            payees=Payee.objects.filter(reader=reader_id),
            doubts=Doubt.objects.filter(reader=reader_id, ended_at=None).select_related("caused_by")[:LATEST],
            latest=LATEST,
            shares=shares.order_by("-won_at")[:LATEST],
            withdrawals=Withdrawal.objects.filter(reader=reader_id)
            .prefetch_related("reader")
            .order_by("-pk")[:LATEST],
            codes=codes.order_by("-won_at")[:LATEST],
            readings=readings.values("article__title", "opened_at", "seconds", "depth")[:LATEST],
            found=neighbours([reader_id], named=farms.MOST_ACCOUNTS - 1).get(reader_id),
            may_clear=self.has_clear_permission(request),
        )

    @confirmed_many(
        _("Freeze, reject and reverse"),
        _("Whatever these accounts win before you confirm is taken too. Only the freeze can be undone."),
        permissions=["clear"],
        form=steps.ReaderReasonForm,
        preview=_farm_preview,
    )
    def clear_farm(self, request: SignedInRequest, ids: set[int], reason: str) -> None:
        readers, _spared = _readers_and_staff(request, User.objects.filter(pk__in=ids))
        taken = []
        for reader in readers:
            try:
                taken.append(farms.clear(reader, by=request.user, reason=reason))
            except Refused as refusal:
                messages.error(request, f"{reader}: {refusal}")
        done = _("Accounts frozen and cleared: %(count)s. Taken back: %(amount)s.")
        messages.success(request, done % {"count": len(taken), "amount": price(sum(taken))})
