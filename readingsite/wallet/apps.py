from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_delete
from django.utils.translation import gettext_lazy as _


class WalletConfig(AppConfig):
    name = "readingsite.wallet"
    verbose_name = _("Paying")

    def ready(self) -> None:
        from readingsite.wallet.payouts import providers  # noqa: F401  It registers its deploy check.
        from readingsite.wallet.withdrawals import paying

        pre_delete.connect(paying.keep_held, sender=settings.AUTH_USER_MODEL)
