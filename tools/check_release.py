"""Installs the project outside the checkout, as a user would, and runs `readingsite demo` there.

python -m tools.check_release wheel    # built from a source archive of the working tree
python -m tools.check_release git      # from a git URL of the last commit
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from tools.servers import ROOT, Server, clean_environment

PACKAGES = ["readingsite", "articles", "coupons", "redpackets", "templates"]


class InstalledDemo(Server):
    def install(self, source: str) -> None:
        requirement = f"git+{ROOT.as_uri()}"
        if source == "wheel":
            build = [sys.executable, "-m", "build", "--outdir", str(self.folder), str(ROOT)]
            subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
            requirement = str(next(self.folder.glob("*.whl")))
        subprocess.run([sys.executable, "-m", "venv", self.folder / "venv"], check=True)
        pip = [str(self.folder / "venv/bin/pip"), "install", "--quiet", "--no-compile"]
        subprocess.run([*pip, "--constraint", str(ROOT / "constraints.txt"), requirement], check=True)

    def launch(self) -> subprocess.Popen:
        env = {name: value for name, value in clean_environment().items() if name != "PYTHONPATH"}
        return self._spawn([str(self.folder / "venv/bin/readingsite"), "demo", f"--port={self.port}"], env)

    def answers(self) -> bool:
        return "Ctrl-C" in self.log()

    def fetch(self, path: str, body: Any = None) -> str:
        headers = {"Accept-Language": "zh-CN", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"http://127.0.0.1:{self.port}{path}", data, headers)
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
                return response.read().decode(errors="replace")
        except HTTPError as error:
            raise SystemExit(f"The installed site answers {path} with {error.code}.\n{self.log()}") from None


def require(condition: object, failure: str) -> None:
    if not condition:
        raise SystemExit(f"The installed site fails: {failure}")


def check_files(installed: Path) -> None:
    listed = subprocess.check_output(["git", "ls-files", "-z", *PACKAGES], cwd=ROOT, text=True)
    places = [re.sub("^templates/", "readingsite/templates/", name) for name in listed.split("\0")]
    missing = [place for place in places if not (installed / place).exists()]
    require(not missing, f"it lacks {', '.join(missing)}")


def check_site(demo: InstalledDemo) -> None:
    front = demo.fetch("/")
    slug = re.findall(r'href="/articles/([\w-]+)/"', front)[0]
    pages = front + "".join(map(demo.fetch, [f"/articles/{slug}/", "/accounts/login/", "/api/docs/"]))
    for asset in set(re.findall(r'(?:href|src)="(/static/[^"]+)"', pages)):
        demo.fetch(asset)
    reading = json.loads(demo.fetch(f"/api/v1/articles/{slug}/readings/", {}))
    require(json.loads(demo.fetch("/api/v1/beat/", {"token": reading["token"]}))["seconds"] == 1, "a beat")
    require(re.search(r'href="/me/reading/">[一-鿿]', front), "its menu is not in Chinese")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=["wheel", "git"])
    source = parser.parse_args().source
    demo = InstalledDemo()
    demo.install(source)
    check_files(next(demo.folder.glob("venv/lib/python*/site-packages")))
    try:
        check_site(demo.start())
    finally:
        demo.stop()
    require("All reading time is saved" in demo.log() and "Traceback" not in demo.log(), demo.log())
    print(f"Installed from {source}, the demo runs with its templates, static files, Lua and Chinese.")


if __name__ == "__main__":
    main()
