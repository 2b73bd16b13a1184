"""Earlier versions of the code, from git."""

import subprocess
import tempfile
from pathlib import Path

from tools.servers import ROOT


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()


def unpack(commit: str, folder: Path) -> None:
    with tempfile.NamedTemporaryFile(suffix=".tar") as archive:
        git("archive", f"--output={archive.name}", commit)
        subprocess.run(["tar", "-xf", archive.name, "-C", folder], check=True)
