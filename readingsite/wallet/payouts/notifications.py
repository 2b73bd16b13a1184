from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from readingsite.wallet.models import Method
from readingsite.wallet.payouts import providers, transfers


@csrf_exempt
@require_POST
def wechat(request: HttpRequest) -> HttpResponse:
    """Even a genuine one is not believed: it only brings the next question about its bill forward."""
    provider = providers.turned_on().get(Method.WECHAT)
    if provider is None:
        return JsonResponse({"code": "FAIL", "message": "WeChat payouts are off."}, status=404)
    try:
        bill_number = provider.read_notification(request.headers, request.body)
    except providers.BadNotification:
        return JsonResponse({"code": "FAIL", "message": "It is forged, stale or malformed."}, status=401)
    transfers.hasten(bill_number)
    return HttpResponse(status=204)
