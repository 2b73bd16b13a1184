"""What a release stored opens whole today. tools/freeze_data.py made each fixture by running that release.

Today's code is asked what the release was asked, in real processes whose clocks are set back to that day.
"""

import json
import shutil
from contextlib import ExitStack
from datetime import datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from readingsite.core.money import yuan
from tests.support import services
from tools.servers import Redis
from tools.stand_ins.server import Bill
from tools.stored_data import redis_keys
from tools.stored_data.databases import MariaDBSchema, SQLiteFile
from tools.stored_data.dated_site import DatedSite
from tools.stored_data.scene import PASSWORD
from tools.stored_data.steps import Browsers, take

RELEASES = {path.parent.name: path for path in sorted(Path(__file__).parent.glob("releases/*/data"))}
ENGINE = MariaDBSchema.name if services.database else SQLiteFile.name
# Each "table.column" that a migration rewrites or removes on purpose, under the last release before it.
# That migration has its own test.
REWRITTEN = {
    "2": {
        *("wallet_payee.key", "wallet_withdrawal.payee_key", "wallet_withdrawal.waits_for"),
        *(f"wallet_dismissal.{name}" for name in ("id", "reader_id", "sign", "covers_until")),
        "reports_rewardsummary.use_mark",  # Blanked, so that a summary's wins are counted again.
        # tests/accounts/test_stolen_database.py
        "hosts_host.secret",
        *(f"events_webhook.{name}" for name in ("secret", "old_secret", "url")),
        *("django_session.session_key", "django_session.session_data"),
        *(f"authtoken_token.{name}" for name in ("key", "created", "user_id")),
    },
}
BEFORE_PARTS = BEFORE_DOUBTS = ["1", "2"]
BEATS, MEASURE = "old tokens beat", {"parts": [0, 3], "clicks": 2}
# Only the port is this run's, so nothing arrives unless the stored address can still be read.
MOVE_RECEIVER = """
from urllib.parse import urlsplit
from readingsite.events.models import Webhook
Webhook.objects.update(url=urlsplit(Webhook.objects.get().url)._replace(netloc="{}").geturl())
"""


def read(release, name):
    return json.loads((RELEASES[release] / name).read_text("utf-8"))


CHECKS = [
    (release, name) for release in RELEASES for name in read(release, f"{ENGINE}/expected.json")["checks"]
]


def empty_database(stack, name):
    if not services.database:
        return SQLiteFile(Path(stack.enter_context(TemporaryDirectory())))
    database = MariaDBSchema(services.database.start(), name)
    stack.callback(services.database.sql, f"DROP DATABASE {name}")
    return database


@cache  # A parametrized fixture would be set up again whenever pytest moves between releases.
def upgraded(release):
    """Loads a release's data, migrates it, and takes every step in order, since some build on others."""
    folder, expected = RELEASES[release] / ENGINE, read(release, f"{ENGINE}/expected.json")
    now = datetime.fromisoformat(expected["now"])
    with ExitStack() as stack:
        database = empty_database(stack, f"release_{release}")
        database.load((folder / "database.sql").read_text("utf-8"))
        redis = stack.enter_context(Redis(fake=services.redis.fake))
        redis_keys.load(redis.client, read(release, f"{ENGINE}/redis.json"))
        site = DatedSite(database.url, redis.url, now)
        stack.callback(site.close)
        shutil.copytree(folder / "media", site.media)

        before = database.tables()
        for row in before["accounts_action"]:
            if row["target_key"].startswith("events.webhook:") and "://" in row["target"]:
                row["target"] = urlsplit(row["target"]).netloc  # Its path is dropped on purpose.
        site.manage("migrate")
        after = database.tables()
        if "events_webhook" in before:
            site.manage("shell", "-c", MOVE_RECEIVER.format(urlsplit(site.outside.webhook_url).netloc))
        site.outside.is_receiving = True
        site.outside.wechat_pay.bills = {
            each["number"]: Bill(**each) for each in expected.get("wechat_bills", [])
        }
        browsers = Browsers(site.start(), expected["people"])
        month = browsers.send("finance", "GET", f"/api/v1/statements/{timezone.localdate(now):%Y-%m}/").json()
        checks = {}
        for name, steps in expected["checks"].items():
            if name == "open transfers are paid once" and release in BEFORE_DOUBTS:
                # The whole scene came from one address, so its money now waits for finance, as a farm's does.
                database.run("UPDATE accounts_doubt SET ended_at = raised_at")
            if name == BEATS and release in BEFORE_PARTS:  # All but one now come from a page that measures.
                steps = [steps[0], *(step | {"json": step["json"] | MEASURE} for step in steps[1:])]
            checks[name] = [(step, take(step, browsers, redis)) for step in steps]
        readings = {row["id"]: row for row in database.rows("SELECT * FROM articles_reading")}
        return SimpleNamespace(
            before=before, after=after, month=month, checks=checks, readings=readings, log=site.log()
        )


def holds(new, old):
    """Whether all of the old answer is in the new one, which may have more fields, columns and rows."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(name in new and holds(new[name], old[name]) for name in old)
    if isinstance(old, list):
        rows = iter(new if isinstance(new, list) else [])
        return all(any(holds(row, old_row) for row in rows) for old_row in old)
    if isinstance(old, str) and old.startswith("evt_"):  # It ends at random if it is made after the upgrade.
        return str(new)[:-8] == old[:-8]
    return new == old


@pytest.mark.parametrize(("release", "check"), CHECKS)
def test_after_the_upgrade(release, check):
    changed = [
        f"{step.get('who')}: {step.get('request') or next(iter(step))}\nwas {step['answer']}\nnow {answer}"
        for step, answer in upgraded(release).checks[check]
        if not holds(answer, step["answer"])
    ]
    assert not changed, "\n".join([*changed, upgraded(release).log[-2000:]])


@pytest.mark.parametrize("release", BEFORE_PARTS)
def test_an_unflushed_reading_carries_on_with_a_beat_that_brings_parts(release):
    beats = [step["json"] for step, _answer in upgraded(release).checks[BEATS]]
    rows = [upgraded(release).readings[int(beat["token"].split(".")[0])] for beat in beats]
    assert [row["seconds"] for row in rows] == [beat["total"] for beat in beats]
    assert [(row["parts"], row["clicks"]) for row in rows] == [(None, 0), (0b1001, 2), (0b1001, 2)]


@pytest.mark.parametrize("release", RELEASES)
def test_an_export_gains_columns_only_at_its_end(release):
    """A spreadsheet's formulas go by position, and would read another figure without a word."""
    headings = [
        (step["request"], list(step["answer"]["body"][0]), list(answer["body"][0]))
        for steps in upgraded(release).checks.values()
        for step, answer in steps
        if "export" in step.get("request", "") and step["answer"]["body"]
    ]
    assert headings
    assert not [(request, old, new) for request, old, new in headings if new[: len(old)] != old]


@pytest.mark.parametrize("release", RELEASES)
def test_migrating_keeps_every_stored_value(release):
    rewritten = {name for last, names in REWRITTEN.items() if int(release) <= int(last) for name in names}
    for table, rows in upgraded(release).before.items():
        columns = [name for name in (rows[0] if rows else []) if f"{table}.{name}" not in rewritten]
        old, new = (
            {tuple(row.get(name, "no such column") for name in columns) for row in version}
            for version in (rows, upgraded(release).after.get(table, []))
        )
        assert not columns or old <= new, f"{table} {columns} lost {list(old - new)[:3]}"


@pytest.mark.parametrize("release", RELEASES)
def test_its_month_closes_at_what_its_rows_owe(release):
    tables, month = upgraded(release).before, upgraded(release).month
    won = {row["id"]: row["amount_fen"] for row in tables["pool_unit"] if row["amount_fen"] and row["won_at"]}
    kept = {
        row["unit_id"]: row.get("kept_fen", 0) for row in tables["pool_reversal"] if row["unit_id"] in won
    }
    paid_fen = sum(row["amount_fen"] for row in tables["wallet_withdrawal"] if row["state"] == "paid")
    given_up_fen = sum(row["amount_fen"] for row in tables.get("wallet_givenup", []))
    owed_fen = sum((won | kept).values()) - paid_fen - given_up_fen
    assert kept and paid_fen
    assert (month["paid"], month["closing"]) == (yuan(paid_fen), yuan(owed_fen))


@pytest.mark.parametrize("release", RELEASES)
def test_no_released_migration_is_dropped(release):
    released = {(row["app"], row["name"]) for row in upgraded(release).before["django_migrations"]}
    assert released <= set(MigrationLoader(None).disk_migrations)


@pytest.mark.parametrize("release", [each for each in RELEASES if each != "1"])  # It had no `backup`.
def test_its_backup_restores_on_a_new_machine(release):
    expected = read(release, f"{ENGINE}/expected.json")
    with ExitStack() as stack:
        database = empty_database(stack, f"restored_{release}")
        redis = stack.enter_context(Redis(fake=services.redis.fake))
        site = DatedSite(database.url, redis.url, datetime.fromisoformat(expected["now"]))
        stack.callback(site.close)
        site.manage("restore", str(RELEASES[release] / ENGINE / "backup.zip"), "--yes")
        browsers, wallets = Browsers(site.start(), {}), {}
        for name in expected["wallets_at_backup"]:
            browsers.send(name, "POST", "/accounts/login/", data={"login": name, "password": PASSWORD})
            wallets[name] = browsers.send(name, "GET", "/api/v1/me/wallet/").json()["balance"]
        assert wallets == expected["wallets_at_backup"]
        assert list(site.media.rglob("*.png"))


def test_both_releases_are_among_those_checked():
    assert [read(release, "release.json")["commit"][:7] for release in RELEASES] == ["4cc1396", "936daf4"]
