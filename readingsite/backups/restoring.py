"""Puts a backup in place of the site's data. Making a `Restoration` changes nothing."""

import csv
import shutil
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from readingsite.backups import archive, databases, saving
from readingsite.backups.saving import Say, explained
from readingsite.core.money import price, yuan
from readingsite.core.redis import RedisDown, client, guarded
from readingsite.pool import lifecycle
from readingsite.pool.models import Pause
from readingsite.wallet import paying
from readingsite.wallet.models import PayoutPause, Withdrawal

UNCHANGED = "Nothing was changed."


class Restoration:
    def __init__(self, file: ZipFile, manifest: archive.Manifest, *, keep_secret_key: bool) -> None:
        self.file, self.manifest = file, manifest
        self.when = f"{timezone.localtime(manifest.moment):%Y-%m-%d %H:%M:%S %Z}"
        if manifest.vendor != connection.vendor:
            theirs, ours = (databases.TOOLS[vendor].name for vendor in (manifest.vendor, connection.vendor))
            raise CommandError(f"The backup is of {theirs}, and this site is on {ours}. Check DATABASE_URL.")
        self.tools = databases.TOOLS[connection.vendor]()
        if unknown := sorted(set(manifest.migrations) - saving.migrations()[1]):
            raise CommandError(
                f"The backup is from a newer version ({manifest.version}, with the migration {unknown[0]}). "
                "Upgrade first."
            )
        is_other_key = file.read(archive.SECRET_KEY) != settings.SECRET_KEY.encode()
        self.replaces_key = is_other_key and not keep_secret_key
        if self.replaces_key and not settings.SECRET_KEY_IS_GENERATED:
            raise CommandError(
                f"SECRET_KEY is not the backup's, which is in the file as {archive.SECRET_KEY}. Set that "
                "one, or pass --keep-secret-key, which signs everyone out and voids two-factor secrets."
            )
        kept = set(file.namelist())
        self.keys = {
            name: key for name, key in saving.key_files().items() if name in kept and not key.exists()
        }

    def sent_since(self) -> list[Withdrawal]:
        """Money that left the site after the backup, as far as the present database knows."""
        if not saving.is_migrated():
            return []
        since = Q(sent_at__gte=self.manifest.moment) | Q(settled_at__gte=self.manifest.moment)
        return list(Withdrawal.objects.filter(since).exclude(route="").order_by("pk"))

    def describe(self) -> Iterator[str]:
        manifest = self.manifest
        yield f"The backup is of {manifest.site_url} at {self.when}, by version {manifest.version}."
        yield f"It holds: {saving.figures(manifest.rows)}, uploads {len(archive.uploads(self.file)):,}."
        name = connection.settings_dict["NAME"]
        if count := len(databases.tables()):
            yield f"It replaces all {count} tables of {name}: {saving.figures(databases.count_rows())}."
            yield f"Those are first backed up into {settings.DATA_DIR / 'backups'}."
        else:
            yield f"It fills {name}, which is empty."
        if sent := self.sent_since():
            total = price(sum(row.amount_fen for row in sent))
            yield f"Withdrawals sent or settled since, which it will forget: {len(sent):,}, for {total}."
        if self.replaces_key:
            yield "The generated secret key is replaced by the backup's."
        for key in self.keys.values():
            yield f"{key} is missing, and is put back."
        yield "The site's Redis database is emptied. Rewards and payouts will be paused."

    def require_stopped(self) -> None:
        if self.tools.is_in_use():
            raise CommandError(
                "Another program is connected to the database. Stop `serve`, `work` and cron everywhere."
            )

    def carry_out(self, *, say: Say, warn: Say) -> None:
        with explained(UNCHANGED):
            if not settings.REDIS_IS_PRIVATE:
                guarded(lambda: client().ping())()
            way_back = self._keep_the_present(say, warn)
        with explained(f"The restore did not finish. Mend the cause, and run it again.{way_back}"):
            self._put_files_back(warn)
            _empty_redis()
            self.tools.load(self.file)
            if self.replaces_key:
                archive.extract(self.file, archive.SECRET_KEY, settings.DATA_DIR / "secret-key")
                settings.SECRET_KEY = self.file.read(archive.SECRET_KEY).decode()
            call_command("migrate", interactive=False, verbosity=0)
            self._put_pauses_on_record()
            _empty_redis()  # Again, in case a forgotten job filled it from half of the tables.

    def _keep_the_present(self, say: Say, warn: Say) -> str:
        if not databases.tables():
            return ""
        path = saving.new_path("before-restore")
        saving.back_up(path, warn=warn)
        say(f"The site as it was is in {path}.")
        if sent := self.sent_since():
            _list_withdrawals(sent, path.with_suffix(".csv"))
            say(f"The withdrawals that it forgets are listed in {path.with_suffix('.csv')}.")
        return f" To go back, restore {path}."

    def _put_files_back(self, warn: Say) -> None:
        for name in archive.uploads(self.file):
            archive.extract(
                self.file, name, settings.MEDIA_ROOT / name.removeprefix(archive.MEDIA), mode=0o644
            )
        for name, key in self.keys.items():
            try:
                archive.extract(self.file, name, key)
            except OSError as error:
                warn(f"{key} was not put back: {error.strerror}. It is in the backup as {name}.")

    @transaction.atomic
    def _put_pauses_on_record(self) -> None:
        """The dump's own pauses have no reason or entry in the log. Nobody sees the moment between."""
        Pause.objects.all().delete()
        PayoutPause.objects.all().delete()
        reason = _("Restored from the backup of %(time)s.") % {"time": self.when}
        paying.set_paused(True, by=None, reason=reason)
        lifecycle.set_all_paused(True, by=None)


def _empty_redis() -> None:
    """Redis is newer than the backup, and refers to ids that the database will give out again."""
    try:
        guarded(lambda: client().flushdb())()
    except RedisDown:
        if not settings.REDIS_IS_PRIVATE:
            raise
        if (stopped_demos := settings.DATA_DIR / "redis").exists():
            shutil.rmtree(stopped_demos)


def _list_withdrawals(rows: list[Withdrawal], path: Path) -> None:
    path.touch(mode=0o600)
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["bill_number", "account_id", "yuan", "method", "route", "state"])
        table.writerows(
            [row.bill_number, row.reader_id, yuan(row.amount_fen), row.method, row.route, row.state]
            for row in rows
        )
