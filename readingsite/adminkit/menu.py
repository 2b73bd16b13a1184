"""The admin's sidebar and colour. Settings import this, so it loads no model."""

from typing import Any

from django.apps import apps
from django.db.models import Exists
from django.http import HttpRequest
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from readingsite.core.outcomes import Text

RED = {
    "50": "#fdf4f2", "100": "#fce6e2", "200": "#f9cfc8", "300": "#f3aca0", "400": "#ea7d6c", "500": "#dd5540",
    "600": "#c23b27", "700": "#a52f1e", "800": "#882a1d", "900": "#71291e", "950": "#3d110b",
}  # fmt: skip

# An entry's `used_with` is one of these two, or the model whose first row puts it to use.
ALWAYS, SELDOM = "always", "seldom"
PACKET, COUPON, REWARD = "redpackets.redpacket", "coupons.coupon", "pool.reward"
WITHDRAWAL, REDEMPTION = "wallet.withdrawal", "coupons.redemption"

# A permission that no role can have, so only a superuser passes.
OPERATOR = "operator"

Entry = dict[str, Any]


def page(title: Text, icon: str, route: str, permission: str, used_with: str = ALWAYS) -> Entry:
    return {
        "title": title,
        "icon": icon,
        "link": reverse_lazy(route),
        "needs": permission,
        "used_with": used_with,
    }


def model(title: Text, icon: str, label: str, used_with: str = ALWAYS) -> Entry:
    app, name = label.split(".")
    return page(title, icon, f"admin:{app}_{name}_changelist", f"{app}.view_{name}", used_with)


ACCOUNT_MENU = [
    {"title": _("Change password"), "link": reverse_lazy("account_change_password")},
    {"title": _("Two-factor sign-in"), "link": reverse_lazy("mfa_index")},
]
FRONT_PAGE = {"title": _("Front page"), "icon": "home", "link": reverse_lazy("admin:index")}
READING_REPORTS, REWARD_REPORTS = "reports.view_reading_reports", "reports.view_reward_reports"
MENU: list[dict[str, Any]] = [
    {
        "title": _("Reading"),
        "items": [
            model(_("Articles"), "article", "articles.article"),
            model(_("Readings"), "timer", "articles.reading", SELDOM),
            model(_("Logo and colour"), "palette", "brand.brand", SELDOM),
            model(_("Privacy, rules and contact"), "policy", "privacy.pageversion", SELDOM),
        ],
    },
    {
        "title": _("Rewards"),
        "items": [
            model(_("Campaigns"), "calendar_month", "campaigns.campaign"),
            model(_("Red packets"), "redeem", PACKET),
            model(_("Coupons"), "confirmation_number", COUPON, COUPON),
            model(_("Shops"), "store", "coupons.shop", "coupons.shop"),
            model(_("Claimed codes"), "qr_code_2", "coupons.code", COUPON),
            model(_("Redemptions"), "point_of_sale", REDEMPTION, REDEMPTION),
            page(_("Redeem a code"), "storefront", "cashier", "coupons.add_redemption", COUPON),
        ],
    },
    {
        "title": _("Reports"),
        "items": [
            page(_("Reading report"), "bar_chart", "articles_report", READING_REPORTS, "articles.article"),
            page(_("Reward report"), "filter_alt", "rewards_report", REWARD_REPORTS, REWARD),
            page(_("Campaign report"), "event_note", "campaigns_report", REWARD_REPORTS, "campaigns.minted"),
            page(_("Shop report"), "store", "shops_report", REWARD_REPORTS, REDEMPTION),
            page(_("The books"), "balance", "books_report", "reports.view_books", PACKET),
        ],
    },
    {
        "title": _("Paying"),
        "items": [
            model(_("Wins"), "savings", "redpackets.share", SELDOM),
            model(_("Withdrawals"), "payments", WITHDRAWAL, PACKET),
            model(_("Batches"), "receipt_long", "wallet.batch", "wallet.batch"),
            page(
                _("Providers' statements"),
                "fact_check",
                "admin:wallet_statementday_changelist",
                "wallet.view_withdrawal",
                "wallet.statementday",
            ),
            model(_("Payees"), "account_balance", "wallet.payee", SELDOM),
            model(_("Approval rules"), "rule", "wallet.approvalrules", SELDOM),
            page(_("Doubts"), "group_remove", "admin:wallet_farms", "wallet.view_withdrawal", PACKET),
        ],
    },
    {
        "title": _("People"),
        "items": [
            model(_("Accounts"), "person", "accounts.user"),
            model(_("Roles"), "badge", "auth.group", SELDOM),
            page(_("Connections"), "cable", "connections", OPERATOR, SELDOM),
            model(_("Hosts"), "language", "hosts.host", "hosts.host"),
            model(_("API tokens"), "key", "accounts.apitoken", SELDOM),
            model(_("Webhooks"), "webhook", "events.webhook", "events.webhook"),
            model(_("How long data is kept"), "auto_delete", "privacy.retention", SELDOM),
            model(_("Action log"), "history", "accounts.action", SELDOM),
        ],
    },
]


def _having_rows(request: HttpRequest, labels: set[str]) -> set[str]:
    """One statement for all of them."""
    if not labels:
        return labels
    asked = sorted(labels)
    own_row = apps.get_model("accounts.user").objects.filter(pk=request.user.pk or 0)
    answers = own_row.values_list(*(Exists(apps.get_model(each)._base_manager.all()) for each in asked))
    return {label for row in answers for label, has_rows in zip(asked, row, strict=True) if has_rows}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    """What this role may open and this site uses. The role's other entries are folded under More."""
    allowed = [each for group in MENU for each in group["items"] if request.user.has_perm(each["needs"])]
    in_use = {ALWAYS} | _having_rows(request, {each["used_with"] for each in allowed} - {ALWAYS, SELDOM})
    shown = [each for each in allowed if each["used_with"] in in_use] or allowed
    return [
        {"items": [FRONT_PAGE]},
        *(group | {"items": [each for each in group["items"] if each in shown]} for group in MENU),
        {"title": _("More"), "collapsible": True, "items": [each for each in allowed if each not in shown]},
    ]
