"""Earlier versions of the code, from git."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from tools.servers import ROOT


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()


def unpack(commit: str, folder: Path) -> None:
    with tempfile.NamedTemporaryFile(suffix=".tar") as archive:
        git("archive", f"--output={archive.name}", commit)
        shutil.unpack_archive(archive.name, folder, filter="data")
