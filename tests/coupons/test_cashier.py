from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import Permission
from django.urls import reverse

from coupons import redeeming
from coupons.cashier import link_for
from coupons.models import Redemption
from readingsite.core.pages import qr_code
from tests.support import make
from tests.support.browser import sign_in


@pytest.fixture
def code(reader):
    return make.win(make.coupon(title="<b>Tea</b>", min_spend_fen=2000), reader).code


@pytest.fixture
def counter(client, cashier):
    client.force_login(cashier)
    return client


def checked(counter, code, total="30"):
    order = counter.get("/cashier/", {"code": code, "total": total}).context["quote"]["order"]
    return {"code": code, "total": total, "order": order}


def test_opening_a_qr_code_changes_nothing(counter, code):
    page = counter.get(link_for(code) + "&total=30&order=counter-aaaaaaaaaaaaaaaa").text
    assert "¥25.00" in page
    assert "&lt;b&gt;Tea" in page
    assert not Redemption.objects.exists()


def test_a_scanner_may_type_the_whole_link(counter, code):
    assert counter.get("/cashier/", {"code": link_for(code)}).context["standing"].unit.code == code


def test_a_double_submit_redeems_once_and_a_second_counter_is_refused(counter, code):
    mine, theirs = checked(counter, code), checked(counter, code)
    assert counter.post("/cashier/", mine).url == counter.post("/cashier/", mine).url
    assert "already been used" in counter.post("/cashier/", theirs).text
    assert Redemption.objects.count() == 1


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"code": "nope"}, "No reader holds"),
        ({"total": "19"}, "at least ¥20.00"),
        ({"total": "1,5"}, "like 12.30"),
    ],
)
def test_a_refusal_says_why_and_offers_no_button(counter, code, typed, words):
    page = counter.get("/cashier/", {"code": code, "total": "30"} | typed).text
    assert words in page
    assert 'name="order"' not in page


def test_undoing_needs_the_permission_to_roll_back(counter, code, other_reader):
    receipt = counter.post("/cashier/", checked(counter, code)).url
    other_reader.user_permissions.add(Permission.objects.get(codename="add_redemption"))
    counter.force_login(other_reader)
    assert counter.post(receipt).status_code == 403
    assert Redemption.objects.get().rolled_back_at is None


def test_visitors_sign_in_first_and_readers_are_told_whom_it_is_for(client, code, reader):
    assert code in client.get(link_for(code)).url
    client.force_login(reader)
    assert client.post("/cashier/").status_code == 403
    assert "Show your QR code to the cashier" in client.get(link_for(code)).text


def test_my_coupons_shows_each_state_with_usable_ones_first(client, reader, other_reader):
    usable, used, reversed_, expired = (make.win(make.coupon(valid_days=n), reader) for n in (9, 9, 9, 1))
    theirs = make.win(make.coupon(), other_reader)
    redeeming.redeem(code=used.code, order_id="1", order_total_fen=100, by=None)
    redeeming.reverse_win(reversed_, reason="Farmed", by=None)
    client.force_login(reader)
    with time_machine.travel(expired.won_at + timedelta(days=2)):
        response = client.get(reverse("my_coupons"))
        rows = [(each.unit.code, each.name, qr) for each, qr in response.context["rows"]]
    assert rows == [
        (usable.code, "Ready to use", qr_code(link_for(usable.code))),
        (expired.code, "Expired", None),
        (reversed_.code, "Reversed", None),
        (used.code, "Used", None),
    ]
    assert "Valid through" in response.text
    assert theirs.code not in response.text


def test_in_a_browser_a_cashier_checks_redeems_and_undoes(site, page, cashier, code):
    sign_in(page, cashier, site.url)
    page.goto(f"{site.url}/cashier/?code={code.lower()}")
    page.get_by_label("Order total").fill("３０。５")
    page.get_by_role("button", name="Check").click()
    page.get_by_role("button", name="Redeem", exact=True).dblclick()
    page.get_by_text("Made a mistake?").click()
    assert Redemption.objects.get(rolled_back_at=None).order_total_fen == 3050
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("heading", name="Undone").wait_for()
    assert Redemption.objects.get().rolled_back_at
