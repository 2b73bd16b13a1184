"""Carries out the backup and the restore with the very lines of docs/operating.md."""

import os
import re
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from django.conf import settings

from tests.support import make
from tests.support.remote import Caller
from tests.support.services import program
from tools.servers import ROOT, MariaDB


def follow(section, site, database):
    """Runs the section's shell lines in the site's home, on that database."""
    home = Path(site.env["READINGSITE_HOME"])
    login = f"protocol=tcp\nhost=127.0.0.1\nport={database.port}\nuser=site\npassword={database.password}\n"
    (home / ".my.cnf").write_text(f"[client]\n{login}")
    page = (ROOT / "docs/operating.md").read_text()
    lines = re.search(rf"## {section}\n.*?```sh\n(.*?)```", page, re.DOTALL)[1]
    if mysqld := os.environ.get("TEST_MYSQLD"):  # The page names MySQL's own programs for it.
        client = str(Path(mysqld).with_name("mysql"))
        lines = lines.replace("mariadb-dump ", f"{client}dump ").replace("mariadb ", f"{client} ")
    script = f'readingsite() {{ "{sys.executable}" -m readingsite "$@"; }}\n{lines}'
    done = subprocess.run(["bash", "-ec", script], cwd=home, env=site.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.real_servers
def test_a_backup_of_a_running_site_restores_onto_a_new_database(
    new_site, database_server, admin_user, reader, other_reader, tmp_path
):
    program("mariadb-dump")
    make.article(slug="one", title="红包 🧧")
    (tmp_path / ".env").write_text("SECRET_KEY=" + settings.SECRET_KEY)
    (tmp_path / "data/media").mkdir(parents=True)
    (tmp_path / "data/media/picture.png").write_bytes(b"picture")
    site = new_site({"READINGSITE_HOME": str(tmp_path)})
    admin, early, late = (Caller([site], user) for user in (admin_user, reader, other_reader))
    packet = admin.insist("red-packets/", title="Two", total="3.00", shares=2, split="lucky")["id"]
    won = early.insist(f"red-packets/{packet}/grab/")["amount"]
    early.insist("beat/", token=early.insist("articles/one/readings/")["token"])

    follow("Back up", site, database_server)
    assert late.insist(f"red-packets/{packet}/grab/")["outcome"] == "won"
    forgotten = late.insist("articles/one/readings/")["token"]
    late.insist("beat/", token=forgotten)
    site.stop()
    shutil.rmtree(tmp_path / "data")
    (tmp_path / ".env").unlink()

    with MariaDB(durable=False) as replacement:
        site.env["DATABASE_URL"] = replacement.url
        follow("Restore", site, replacement)
        site.start()
        assert "红包 🧧" in early.get("/articles/one/").text
        assert early.get("/media/picture.png").content == b"picture"
        stats = admin.get("/api/v1/articles/one/stats/").json()
        assert (stats["readings"], stats["saved_seconds"], stats["unsaved_seconds"]) == (1, 1, 0)
        kept, again = (caller.insist(f"red-packets/{packet}/grab/") for caller in (early, late))
        assert (kept["outcome"], kept["amount"]) == ("already_yours", won)
        assert (again["outcome"], Decimal(again["amount"]) + Decimal(won)) == ("won", 3)
        assert late.insist("beat/", token=forgotten)["outcome"] == "not_found"
