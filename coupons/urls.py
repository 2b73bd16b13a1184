from django.urls import path, re_path

from coupons import cashier
from coupons.claim_page import coupon_page
from coupons.my_coupons import my_coupons

urlpatterns = [
    re_path(r"^coupons/(?P<public_id>[a-z0-9]{16})/$", coupon_page, name="coupon"),
    path("me/coupons/", my_coupons, name="my_coupons"),
    path("cashier/", cashier.counter, name="cashier"),
    path("cashier/<slug:id>/", cashier.receipt, name="cashier_receipt"),
]
