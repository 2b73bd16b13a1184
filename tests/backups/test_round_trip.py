"""On SQLite, and with TEST_SERVERS=real on MariaDB through its own programs."""

import subprocess
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.models import Sum

from articles.models import Article, Reading
from readingsite.accounts.models import Action
from readingsite.events.models import Event
from readingsite.pool import lifecycle
from readingsite.pool.models import Pause
from readingsite.wallet import paying
from readingsite.wallet.models import PayoutPause, Withdrawal
from tests.backups.steps import members, restore, run, write_zip
from tests.support import make, services
from tests.wallet.steps import by_provider, states, work
from tools.servers import Site

pytestmark = pytest.mark.usefixtures("transactional_db")


def read(client):
    token = client.post("/api/v1/articles/one/readings/").json()["token"]
    assert client.post("/api/v1/beat/", {"token": token}).status_code == 200
    return token


def grab(client, packet):
    return client.post(f"/api/v1/red-packets/{packet.public_id}/grab/").json()


def test_a_site_goes_back_to_its_backup_paused_and_pays_no_bill_twice(
    api, reader, other_reader, alipay, settings, tmp_path
):
    make.article(slug="one", title="红包 🧧")
    picture, key = settings.MEDIA_ROOT / "图 片.png", Path(settings.ALIPAY_KEY_FILE)
    picture.write_bytes(b"picture")
    early, late, packet, pem = api(reader), api(other_reader), make.packet(300, 2), key.read_bytes()
    won = grab(early, packet)["amount"]
    approved = by_provider(reader)
    read(early)

    assert "wins 2, redemptions 0, withdrawals 1" in run("backup")
    [path] = (settings.DATA_DIR / "backups").iterdir()
    assert (path.stat().st_mode & 0o777, Pause.objects.exists()) == (0o600, False)
    event_ids = [event.public_id for event in Event.objects.order_by("pk")]

    assert grab(late, packet)["outcome"] == "won"
    forgotten_reading, forgotten = read(late), by_provider(other_reader, fen=250)
    work()
    assert alipay.paid_fen == 350
    picture.unlink(), key.unlink()
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE of_a_later_version (id integer)")

    assert "forget: 2, for ¥3.50" in run("restore", path, "--dry-run")
    assert Withdrawal.objects.count() == 2 and not picture.exists()
    assert restore(path).endswith("No breach found.\n")

    assert "of_a_later_version" not in connection.introspection.table_names()
    assert (Article.objects.get().title, picture.read_bytes(), key.read_bytes()) == (
        "红包 🧧",
        b"picture",
        pem,
    )
    assert Reading.objects.aggregate(total=Sum("seconds"))["total"] == 1
    assert late.post("/api/v1/beat/", {"token": forgotten_reading}).json()["outcome"] == "not_found"
    assert [event.public_id for event in Event.objects.order_by("pk")] == event_ids != []
    [listed] = path.parent.glob("before-restore-*.csv")
    assert f"{forgotten.bill_number},{other_reader.pk},2.50,alipay,provider,paid" in listed.read_text()
    assert b'"withdrawals": 2' in members(listed.with_suffix(".zip"))["manifest.json"]

    assert (grab(late, packet)["outcome"], work(), states([approved])) == ("paused", 0, ["approved"])
    assert PayoutPause.objects.get().reason.startswith("Restored from the backup of")
    assert Action.objects.filter(kind__in=[Action.Kind.PAUSE_ALL, Action.Kind.PAUSE_PAYOUTS]).count() == 2
    run("compare_payouts", "--all")
    assert Withdrawal.objects.get().difference == "paid_there"

    lifecycle.set_all_paused(False, by=None), paying.set_paused(False, by=None)
    kept = grab(early, packet)
    assert (kept["outcome"], kept["amount"], grab(late, packet)["outcome"]) == ("already_yours", won, "won")
    work(), work()
    assert (states([approved]), alipay.paid_fen) == (["paid"], 350)
    run("compare_payouts", "--all")
    assert run("audit_rewards") == "No breach found.\n"


def test_a_backup_made_without_redis_restores_onto_a_new_machine(
    reader, settings, home, tmp_path, redis_down, redis_server
):
    make.win(make.packet(), reader)
    (home / ".env").write_text("SITE_NAME=Old\n")
    with redis_down():
        assert "Redis does not answer" in run("backup", tmp_path / "old.zip")
    assert members(tmp_path / "old.zip")["keys/env"] == b"SITE_NAME=Old\n"
    env = {"REDIS_URL": redis_server.url, "REDIS_TIMEOUT": "5"}
    if services.database:
        services.database.sql("CREATE DATABASE moved CHARACTER SET utf8mb4")
        env["DATABASE_URL"] = services.database.url.replace("/readingsite", "/moved")
    machine = Site(env)
    try:
        said = machine.manage("restore", str(tmp_path / "old.zip"), "--yes").stdout
        assert "wins 1" in said and "which is empty" in said and said.endswith("No breach found.\n")
        assert (machine.folder / "data/secret-key").read_text() == settings.SECRET_KEY
        assert not (machine.folder / ".env").exists()
    finally:
        machine.close()
        if services.database:
            services.database.sql("DROP DATABASE moved")


@pytest.mark.real_servers
def test_a_load_that_stops_half_way_is_already_paused_and_can_be_run_again(reader, alipay, tmp_path):
    by_provider(reader)
    run("backup", tmp_path / "good.zip")
    contents, first_reward = members(tmp_path / "good.zip"), b"DROP TABLE IF EXISTS `pool_reward`"
    contents["database.sql"] = contents["database.sql"].replace(first_reward, b"NOT SQL; " + first_reward)
    try:
        with pytest.raises(CommandError, match=r"(?s)NOT SQL.*did not finish.*To go back, restore"):
            restore(write_zip(tmp_path / "bad.zip", contents))
        assert "wallet_withdrawal" not in connection.introspection.table_names()
        assert Pause.objects.exists() and PayoutPause.objects.exists()
    finally:
        restore(tmp_path / "good.zip")
    assert (Withdrawal.objects.count(), work()) == (1, 0)


@pytest.mark.real_servers
def test_a_dump_that_fails_leaves_no_file_and_no_password_is_on_a_command_line(tmp_path, monkeypatch):
    commands, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda line, **more: commands.append(line) or start(line, **more)
    )
    connection.ensure_connection()
    with monkeypatch.context() as patch:
        patch.setitem(connection.settings_dict, "PASSWORD", "mistyped")
        with pytest.raises(CommandError, match=r"(?s)Access denied.*No backup was made"):
            run("backup", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    assert "--single-transaction" in commands[-1] and "mistyped" not in str(commands)
