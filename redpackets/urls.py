from django.urls import re_path

from redpackets.views import packet_page

urlpatterns = [re_path(r"^red-packets/(?P<public_id>[a-z0-9]{16})/$", packet_page, name="redpacket")]
