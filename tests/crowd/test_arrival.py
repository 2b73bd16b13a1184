from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from rest_framework.test import APIClient

from articles.models import Reading
from coupons.redeeming import redeem
from readingsite.rewards import lifecycle
from tests.accounts.steps import token_of
from tests.support import make
from tests.support.arriving import arrive, offer
from tests.support.cast import PASSWORD
from tests.support.reading import Tab, run, seconds_read

pytestmark = pytest.mark.django_db
URL = "/api/v1/arrivals/"


def test_one_call_gives_the_reader_their_time_each_reward_and_a_reading(api, reader, clock):
    article, client = make.article(), api(reader)
    packet = make.packet(1000, 1, article=article, min_read_seconds=20)
    make.coupon(article=article, min_read_seconds=60)
    first, second = Tab(client, article), Tab(client, article)
    clock.shift(30)
    first.beat(total=20)
    run("flush_reading", "--all")
    second.beat(total=5)
    share = make.win(packet, reader)
    answer = arrive(client, article=article.slug, open=True)
    assert (answer["reader"]["name"], answer["seconds_read"]) == ("reader", 25)
    assert [
        (each["kind"], each["stage"], each["seconds_needed"], each["win"]) for each in answer["rewards"]
    ] == [
        ("coupon", "locked", 35, None),
        ("red-packet", "yours", 0, {"id": str(share.pk), "amount": "10.00"}),
    ]
    assert Reading.objects.get(pk=answer["reading"]["id"]).reader == reader
    assert client.post("/api/v1/beat/", {"token": answer["reading"]["token"]}).json()["seconds"] == 1


def test_a_visitor_is_remembered_with_their_channel_and_their_time(api):
    article, client = make.article(), api()
    answer = arrive(client, article=article.slug, open=True, channel="Ｐoster")
    client.post("/api/v1/beat/", {"token": answer["reading"]["token"]})
    again = arrive(client, article=article.slug, open=True)
    assert (again["reader"], again["seconds_read"]) == (None, 1)
    assert len(set(Reading.objects.values_list("visitor", "channel"))) == 1
    assert Reading.objects.first().channel == "poster"
    assert arrive(api(), article=article.slug)["seconds_read"] == 0


def test_the_last_pages_beat_is_credited_first_and_a_bad_one_spoils_nothing(api, reader, clock):
    article = make.article()
    coupon, tab = make.coupon(article=article, min_read_seconds=18), Tab(api(reader), article)
    clock.shift(18)
    for beat, stage in [
        ({"token": "old", "total": 18}, "locked"),
        ({"token": tab.token, "total": 18}, "ready"),
    ]:
        assert arrive(tab.client, rewards=[coupon.public_id], last_beat=beat)["rewards"][0]["stage"] == stage


@pytest.mark.parametrize("change", ["password", "deactivate", "delete"])
def test_a_session_that_is_no_longer_good_learns_nothing(api, reader, change):
    coupon, client = make.coupon(), api(reader)
    make.win(coupon, reader)
    assert offer(client, coupon)["win"]
    reader.is_active = change != "deactivate"
    if change == "password":
        reader.set_password("another")
    reader.delete() if change == "delete" else reader.save()
    answer = arrive(client, rewards=[coupon.public_id])
    assert (answer["reader"], answer["rewards"][0]["win"]) == (None, None)


def test_an_app_arrives_with_its_token(reader):
    key = token_of(reader)
    assert arrive(APIClient(headers={"Authorization": f"Token {key}"}))["reader"]["name"] == "reader"
    assert APIClient(headers={"Authorization": "Token wrong"}).post(URL, {}).status_code == 401


def test_the_menu_follows_what_each_person_can_do(api, reader, editor, cashier):
    menus = [
        set(arrive(api(who))["reader"]["menu"]) - {"reader", "password"} for who in (reader, editor, cashier)
    ]
    assert menus == [set(), {"staff", "editor"}, {"staff", "cashier"}]


def test_a_notice_is_handed_over_once(api, reader):
    client = api()
    client.post("/accounts/login/", {"login": "reader", "password": PASSWORD}, format="multipart")
    assert "signed in" not in client.get("/").text
    assert ["signed in" in each["text"] for each in arrive(client)["notices"]] == [True]
    assert arrive(client)["notices"] == []


def test_a_reader_with_no_csrf_cookie_gets_one_that_a_grab_accepts(reader):
    client, packet = APIClient(enforce_csrf_checks=True), make.packet()
    client.force_login(reader)
    arrive(client)
    headers = {"X-CSRFToken": client.cookies["csrftoken"].value}
    assert client.post(f"/api/v1/red-packets/{packet.public_id}/grab/", headers=headers).status_code == 201


def test_a_used_code_says_so(api, reader):
    make.packet()  # So that no id is 1, which would survive being read as a flag.
    coupon = make.coupon()
    code = make.win(coupon, reader).code
    assert offer(api(reader), coupon)["win"]["code_state"] == "usable"
    redeem(code=code, order_id="1", order_total_fen=1000, by=None)
    assert offer(api(reader), coupon)["win"]["code_state"] == "already_used"


def test_a_paused_or_unopened_reward_is_not_ready_once_read(api):
    paused, later = make.packet(), make.packet(opens_at=timezone.now() + timedelta(hours=1))
    lifecycle.pause(paused, by=None)
    told = [offer(api(), each) for each in (paused, later)]
    assert [(each["state"], each["stage_once_read"]) for each in told] == [
        ("paused", "paused"),
        ("scheduled", "waiting"),
    ]


def test_drafts_are_kept_back(api, editor):
    draft = make.article(status="draft", slug="secret")
    assert api(editor).post(URL, {"article": "secret", "open": True}).json()["outcome"] == "not_found"
    assert arrive(api(), rewards=[make.packet(publish=False).public_id, "nonsense"])["rewards"] == []
    assert offer(api(), make.packet(article=draft, min_read_seconds=5))["article"] is None


def test_it_answers_in_the_callers_language(api):
    packet, client = make.packet(), api()
    lifecycle.close(packet, by=None)
    english = offer(client, packet)
    client.cookies["django_language"] = "zh-hans"
    chinese = offer(client, packet)
    assert (english["worth"], english["detail"]) == ("Red packet of ¥10.00", "This has closed.")
    assert "红包" in chinese["worth"] and not chinese["detail"].isascii()


@pytest.mark.parametrize(
    "body", [{"colour": 1}, {"open": True}, {"article": 1}, {"rewards": [1]}, {"rewards": ["a"] * 41}, []]
)
def test_bad_input_is_named(api, body):
    answer = api().post(URL, body, format="json").json()
    assert answer["outcome"] == "invalid" and answer["fields"]


def test_another_sites_form_cannot_send_it(api, reader):
    body = f'{{"article": "{make.article().slug}", "open": true}}'
    assert api(reader).generic("POST", URL, body, "text/plain").status_code == 415
    assert not Reading.objects.exists()


def test_with_redis_down_it_gives_saved_time_and_still_opens_a_reading(api, reader, clock, redis_down):
    article = make.article()
    tab = Tab(api(reader), article)
    clock.shift(9)
    tab.beat(total=9)
    run("flush_reading", "--all")
    with redis_down():
        answer = arrive(tab.client, article=article.slug, open=True)
    assert (answer["reader"]["name"], answer["seconds_read"], bool(answer["reading"])) == ("reader", 9, True)


@pytest.mark.real_servers
def test_the_rows_read_for_a_readers_time_do_not_follow_the_number_of_readings(reader):
    article, now, counts = make.article(), timezone.now(), []

    def rows_read():
        with connection.cursor() as cursor:
            cursor.execute("SHOW SESSION STATUS LIKE 'Handler_read%'")
            return sum(int(value) for _, value in cursor.fetchall())

    for more, total in [(300, 300), (2700, 3000)]:
        row = {"article": article, "reader": reader, "opened_at": now, "day": now.date(), "seconds": 1}
        Reading.objects.bulk_create(Reading(**row) for _ in range(more))
        run("flush_reading", "--all")
        before = rows_read()
        with CaptureQueriesContext(connection) as queries:
            assert seconds_read(article.pk, reader_id=reader.pk) == total
        counts.append((len(queries), rows_read() - before))
    assert counts[0] == counts[1]
    assert counts[0][1] < 200


def test_half_a_character_in_a_forms_field_name_is_refused_as_any_unknown_field(api, reader):
    body = '--b\r\nContent-Disposition: form-data; name="+2AA-"\r\n\r\nx\r\n--b--\r\n'
    path = f"/api/v1/red-packets/{make.packet().public_id}/grab/"
    answer = api(reader).generic("POST", path, body, "multipart/form-data; boundary=b; charset=utf-7")
    assert answer.json()["outcome"] == "invalid"
