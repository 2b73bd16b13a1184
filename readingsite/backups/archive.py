"""The backup's file: a ZIP, whose checksums and closing index show a damaged or cut-off copy."""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.core.management.base import CommandError

FORMAT = 1
MANIFEST = "manifest.json"
MEDIA = "media/"
KEYS = "keys/"
SECRET_KEY = f"{KEYS}secret-key"
DUMPS = {"mysql": "database.sql", "sqlite": "database.sqlite3"}


@dataclass(frozen=True)
class Manifest:
    version: str
    made_at: str
    site_url: str
    vendor: str
    migrations: list[str]
    rows: dict[str, int]
    format: int = FORMAT

    @property
    def moment(self) -> datetime:
        return datetime.fromisoformat(self.made_at)


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read it, and it gets its name only when all of it is on disk."""
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".partial")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


@contextmanager
def writing(path: Path, manifest: Manifest) -> Iterator[ZipFile]:
    with whole_file(path) as file, ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=1))
        yield archive


@contextmanager
def reading(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Reads every byte first."""
    try:
        archive = ZipFile(path)
    except OSError as error:
        raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
    except (BadZipFile, NotImplementedError, ValueError):
        raise CommandError(f"{path} is cut off, or is not a backup: it has no ZIP index.") from None
    with archive:
        try:
            if damaged := archive.testzip():
                raise BadZipFile(f"{damaged} fails its checksum")
        except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error) as error:
            raise CommandError(f"{path} is damaged: {error}.") from None
        yield archive, _manifest_of(archive)


def _manifest_of(archive: ZipFile) -> Manifest:
    names, not_ours = archive.namelist(), f"{archive.filename} is not a file that `backup` made"
    try:
        fields = json.loads(archive.read(MANIFEST))
        if fields["format"] > FORMAT:
            raise CommandError(f"The backup is from a newer version, {fields['version']}. Upgrade first.")
        manifest = Manifest(**fields)
        needed = [DUMPS[manifest.vendor], SECRET_KEY]
        manifest.moment.astimezone()
    except (KeyError, TypeError, ValueError):
        raise CommandError(f"{not_ours}: its {MANIFEST} is missing or cannot be read.") from None
    for name in needed:
        if name not in names:
            raise CommandError(f"{not_ours}: it has no {name}.")
    for name in names:
        inner = PurePosixPath(name.removeprefix(MEDIA))
        if inner.is_absolute() or ".." in inner.parts:
            raise CommandError(f"{not_ours}: {name!r} leads out of its folder.")
    return manifest


def uploads(archive: ZipFile) -> list[str]:
    return [name for name in archive.namelist() if name.startswith(MEDIA) and not name.endswith("/")]


def extract(archive: ZipFile, name: str, path: Path, *, mode: int = 0o600) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(name) as source, whole_file(path) as file:
        shutil.copyfileobj(source, file)
        os.fchmod(file.fileno(), mode)
