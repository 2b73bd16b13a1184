"""Dumps and loads the database with its own tools. Every dump has rewards and payouts paused inside it."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection

from readingsite.backups.archive import DUMPS, extract

PAUSES = {
    "pool_pause": "REPLACE INTO pool_pause (id, paused_at) VALUES (1, CURRENT_TIMESTAMP);",
    "wallet_payoutpause": (
        "REPLACE INTO wallet_payoutpause (id, paused_at, reason) VALUES (1, CURRENT_TIMESTAMP, '');"
    ),
}
COUNTED = {
    "accounts": "accounts_user",
    "articles": "articles_article",
    "rewards": "pool_reward",
    "wins": "pool_unit WHERE state = 'won'",
    "redemptions": "coupons_redemption",
    "withdrawals": "wallet_withdrawal",
}


def tables() -> list[str]:
    return connection.introspection.table_names()


def count_rows() -> dict[str, int]:
    """In plain SQL, since the tables may be an older version's, or not be there."""
    present, counts = tables(), dict.fromkeys(COUNTED, 0)
    with connection.cursor() as cursor:
        for name, source in COUNTED.items():
            if source.split()[0] in present:
                cursor.execute(f"SELECT COUNT(*) FROM {source}")
                counts[name] = cursor.fetchone()[0]
    return counts


def _pauses() -> dict[str, str]:
    present = tables()
    return {table: statement for table, statement in PAUSES.items() if table in present}


class SQLiteTools:
    name = "SQLite"
    member = DUMPS["sqlite"]

    def __init__(self) -> None:
        self.path = connection.settings_dict["NAME"]

    def dump(self, archive: ZipFile) -> None:
        with self._draft() as draft:
            with closing(sqlite3.connect(self.path)) as live, closing(sqlite3.connect(draft)) as copy:
                live.backup(copy)
                copy.executescript("".join(_pauses().values()))
            archive.write(draft, self.member)

    def load(self, archive: ZipFile) -> None:
        """One transaction."""
        connection.close()
        with self._draft() as draft:
            extract(archive, self.member, draft)
            with closing(sqlite3.connect(draft)) as copy, closing(sqlite3.connect(self.path)) as live:
                copy.backup(live)

    def is_in_use(self) -> bool:
        connection.close()
        with closing(sqlite3.connect(self.path, timeout=0)) as probe:
            try:
                # In WAL mode, even an idle connection stands in the way of this.
                probe.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK;")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                return True
        return False

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=settings.DATA_DIR, prefix=".", suffix=".partial") as folder:
            yield Path(folder) / self.member


class MySQLTools:
    name = "MariaDB or MySQL"
    member = DUMPS["mysql"]

    def __init__(self) -> None:
        link: Any = connection
        names = ("mariadb", "mariadb-dump") if link.mysql_is_mariadb else ("mysql", "mysqldump")
        if missing := [name for name in names if not shutil.which(name)]:
            raise CommandError(f"Install the database's client programs: {missing[0]} is not on PATH.")
        self.client, self.dumper = names
        # Django gives the password in the environment, where other users cannot read it.
        (_, *self.login, self.database), password = link.client.settings_to_cmd_args_env(
            link.settings_dict, []
        )
        self.env = os.environ | (password or {})
        if "read_default_file" not in link.settings_dict["OPTIONS"]:
            self.login.insert(0, "--no-defaults")  # Or a ~/.my.cnf could change the login or the dump.

    def dump(self, archive: ZipFile) -> None:
        options = ["--single-transaction", "--no-tablespaces", "--hex-blob"]
        if b"MariaDB" not in subprocess.run([self.dumper, "--version"], capture_output=True).stdout:
            options.append("--set-gtid-purged=OFF")  # Setting it takes more rights than the site has.
        pauses = _pauses()
        with archive.open(self.member, "w", force_zip64=True) as file:
            # A load is not one transaction, so the pauses go in before any reward or withdrawal does.
            if pauses:
                self._dump_to(file, *options, self.database, *pauses)
                file.write("\n".join([*pauses.values(), ""]).encode())
            dumped = [f"--ignore-table={self.database}.{table}" for table in pauses]
            self._dump_to(file, *options, *dumped, self.database)

    def load(self, archive: ZipFile) -> None:
        # Tables that a later version added would stop `migrate`.
        if old := ", ".join(map(connection.ops.quote_name, tables())):
            with connection.constraint_checks_disabled(), connection.cursor() as cursor:
                cursor.execute(f"DROP TABLE {old}")
        connection.close()
        with (
            archive.open(self.member) as file,
            self._run(self.client, self.database) as process,
            suppress(BrokenPipeError),  # If the client stops reading, its own error says why.
        ):
            shutil.copyfileobj(file, process.stdin)

    def is_in_use(self) -> bool:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()"
            )
            return bool(cursor.fetchall())

    def _dump_to(self, file: IO[bytes], *arguments: str) -> None:
        with self._run(self.dumper, *arguments) as process:
            shutil.copyfileobj(process.stdout, file)

    @contextmanager
    def _run(self, program: str, *arguments: str) -> Iterator[Any]:
        command, pipe = [program, *self.login, *arguments], subprocess.PIPE
        with tempfile.TemporaryFile() as errors:
            with subprocess.Popen(command, env=self.env, stdin=pipe, stdout=pipe, stderr=errors) as process:
                yield process
                process.communicate()
            if process.returncode:
                errors.seek(0)
                said = errors.read().decode(errors="replace").strip()[-500:]
                raise CommandError(f"{program} failed with status {process.returncode}: {said}")


TOOLS: dict[str, type[SQLiteTools | MySQLTools]] = {"sqlite": SQLiteTools, "mysql": MySQLTools}
