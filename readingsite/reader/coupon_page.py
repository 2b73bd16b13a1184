from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from coupons.models import Coupon
from readingsite.reader.offers import offer_or_404


@require_safe
@never_cache
def coupon_page(request: HttpRequest, public_id: str) -> HttpResponse:
    offer = offer_or_404(request, Coupon, public_id)
    coupon, won_on = offer.reward.specific, offer.unit and offer.unit.won_on
    context = {"offer": offer, "coupon": coupon, "last_day": won_on and coupon.last_day(won_on)}
    return render(request, "rewards/coupon.html", context)
