from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class CampaignsConfig(AppConfig):
    name = "readingsite.campaigns"
    verbose_name = _("Campaigns")
