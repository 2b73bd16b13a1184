"""Columns that finance's lists share."""

from typing import Any

from django.contrib import admin
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.models import label_of
from readingsite.core.money import price
from readingsite.wallet.models import Withdrawal
from redpackets.models import Share


@admin.display(description=_("reader"), ordering="reader__username")
def account(row: Withdrawal | Share) -> str:
    name = label_of(row.reader, row.reader_id)
    if row.reader and row.reader.is_frozen:
        return format_html('{} <b class="rs-link">({})</b>', name, _("frozen"))
    if row.reader and not row.reader.is_active:
        return format_html('{} <b class="rs-link">({})</b>', name, _("inactive"))
    return name


@admin.display(description=_("amount"), ordering="amount_fen")
def amount(row: Any) -> str:
    return price(row.amount_fen)
