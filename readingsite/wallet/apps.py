from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class WalletConfig(AppConfig):
    name = "readingsite.wallet"
    verbose_name = _("Paying")
