from django.urls import re_path

from coupons.claim_page import coupon_page

urlpatterns = [re_path(r"^coupons/(?P<public_id>[a-z0-9]{16})/$", coupon_page, name="coupon")]
