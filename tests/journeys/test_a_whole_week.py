"""A magazine's week on a moved clock, through the API and `work` alone."""

from datetime import time, timedelta
from decimal import Decimal

from tests.campaigns.steps import day, go_to
from tests.support import make
from tests.support.reading import Tab, run

ROUTES = {"red-packet": "/api/v1/red-packets/{}/grab/", "coupon": "/api/v1/coupons/{}/claim/"}
FIVE_MINUTES = {"any_article": True, "min_read_seconds": 300}


def plans(series):
    packet = {"kind": "red-packet", "repeat": "once", "shares": 10, "split": "equal"}
    return [
        packet | FIVE_MINUTES | {"title": "Evening", "repeat": "daily", "at": "20:00", "total": "100"},
        packet | FIVE_MINUTES | {"title": "Streak", "streak_days": 7, "total": "500"},
        packet | {"title": "Live", "passphrase": "Open Sesame", "total": "50"},
        {"kind": "coupon", "repeat": "once", "title": "Series", "stock": 10, "amount_off": "5"}
        | {"articles": [article.slug for article in series], "each": True, "min_read_seconds": 60},
    ]


def test_a_whole_week(api, editor, clock):
    days = [day(offset) for offset in range(1, 9)]
    go_to(clock, day())
    series, people = [make.article() for _ in range(3)], make.readers(3)
    faithful, lapsing, night_owl = (api(reader) for reader in people)

    def read(client, article, seconds=300):
        tab = Tab(client, article)
        for total in range(30, seconds + 1, 30):
            clock.shift(30)
            tab.beat(total=total)

    def made(title):
        rewards = api().get("/api/v1/campaigns/week/").json()["rewards"]
        return [reward for reward in rewards if reward["title"] == title]

    def grab(client, title, **body):
        reward = made(title)[-1]
        return client.post(ROUTES[reward["kind"]].format(reward["id"]), body).json()["outcome"]

    def committed():
        return Decimal(api(editor).get("/api/v1/campaigns/week/").json()["committed"])

    read(lapsing, series[0])  # On the eve, which counts for nothing.
    terms = {"slug": "week", "title": "A week", "budget": "1250", "plans": plans(series)}
    response = api(editor).post("/api/v1/campaigns/", terms | {"starts_on": days[0], "ends_on": days[6]})
    assert (response.status_code, committed()) == (201, 1250)

    for number, today in enumerate(days[:7]):
        go_to(clock, today, time(0, 0, 5))
        assert len(made("Evening")) == number
        if number:
            assert grab(night_owl, "Evening") in ("closed", "already_yours")
        run("work")
        assert len(made("Evening")) == number + 1

        go_to(clock, today, time(19))
        assert grab(faithful, "Streak") == "read_more"
        read(faithful, series[number % 3])
        assert grab(faithful, "Evening") == "not_open"
        assert grab(faithful, "Series") == ["read_more", "read_more", "won", "already_yours"][min(number, 3)]

        go_to(clock, today, time(20))
        assert (grab(faithful, "Evening"), grab(lapsing, "Evening")) == ("won", "read_more")
        assert grab(night_owl, "Evening") == "read_more"  # Last night's reading was last night's.
        if number != 3:
            read(lapsing, series[0])
            assert grab(lapsing, "Evening") == "won"
        assert grab(faithful, "Streak") == ("won" if number == 6 else "read_more")
        assert grab(lapsing, "Streak") == grab(lapsing, "Series") == "read_more"

        go_to(clock, today, time(23, 54, 59))
        read(night_owl, series[1])
        if number == 0:  # With a second to spare.
            assert grab(night_owl, "Evening") == "won"
            assert grab(night_owl, "Live", passphrase="open barley") == "wrong_passphrase"
            assert grab(night_owl, "Live", passphrase="opensesame") == "won"

    clock.shift(timedelta(seconds=1))
    assert grab(night_owl, "Streak") == grab(night_owl, "Evening") == "closed"
    run("work")
    assert len(made("Evening")) == 7
    assert api().get("/api/v1/campaigns/week/").json()["state"] == "ended"
    wallets = [
        client.get("/api/v1/me/wallet/").json()["balance"] for client in (faithful, lapsing, night_owl)
    ]
    assert wallets == ["120.00", "60.00", "15.00"]
    assert committed() == 195
    assert run("audit_rewards") == "No breach found.\n"
