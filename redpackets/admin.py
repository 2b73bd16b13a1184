from typing import Any

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from readingsite.core.money import price
from readingsite.pool.admin_base import TERMS, RewardAdmin
from readingsite.pool.admin_form import RewardForm
from redpackets.models import RedPacket


class PacketForm(RewardForm):
    class Meta:
        labels = {"stock": _("Shares")}
        help_texts = {
            "stock": _("1 to 100,000. Each share is between ¥0.01 and ¥200."),
            "split": _("Lucky shares are random. Equal ones differ by at most ¥0.01."),
            "closes_at": _("24 hours after opening, unless you give a time. What is left is then returned."),
        }

    def clean_closes_at(self) -> Any:
        if not self.is_draft and not self.cleaned_data["closes_at"]:
            raise ValidationError(_("A published packet needs a closing time."))
        return self.cleaned_data["closes_at"]


@admin.register(RedPacket)
class PacketAdmin(RewardAdmin):
    form = PacketForm
    list_display = ["title", "state", "total", "won", "left", "returned", "closes_at"]
    fieldsets = [(None, {"fields": ["title", "greeting", "total_fen", "stock", "split"]}), *TERMS]

    @display(description=_("Total"), ordering="total_fen")
    def total(self, packet: RedPacket) -> str:
        return price(packet.total_fen)

    @display(description=_("Money left"))
    def left(self, packet: Any) -> str:
        return price(packet.tally.free_fen)

    @display(description=_("Returned"))
    def returned(self, packet: Any) -> str:
        return price(packet.tally.returned_fen)
