"""Each file in deploy/ goes to its own program, changed only in its paths and ports."""

import re
import ssl
import subprocess
import sys
from http.client import HTTPSConnection

import pytest
from django.core.management import get_commands, load_command_class

from readingsite.accounts.models import User
from readingsite.generated import free_port
from readingsite.management.commands.work import PARTS
from tests.support.services import program
from tools.servers import ROOT, Server

DEPLOY = ROOT / "deploy"
UNITS = sorted(DEPLOY.glob("*.service"))


class Nginx(Server):
    def __init__(self, site_port, port):
        super().__init__(port)
        self.certificate = self.folder / "fullchain.pem"
        subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
        files = ["-keyout", self.folder / "privkey.pem", "-out", self.certificate]
        request = [program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files]
        subprocess.run(request, check=True, capture_output=True)
        site = (DEPLOY / "nginx.conf").read_text().replace("/etc/ssl/readingsite", str(self.folder))
        site = site.replace(":8000", f":{site_port}").replace("listen 443", f"listen 127.0.0.1:{port}")
        site = site.replace("listen 80", f"listen 127.0.0.1:{free_port()}")
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        main = "daemon off; master_process off; pid pid; events {}"
        (self.folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {temporary}\n{site}}}")

    def launch(self):
        return self._spawn([program("nginx"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"])

    def send(self, method, path, body=None, headers=None):
        trust = ssl.create_default_context(cafile=self.certificate)
        link = HTTPSConnection("127.0.0.1", self.port, context=trust)
        link.request(method, path, body, headers or {})
        return link.getresponse()

    def answers(self):
        try:
            return self.send("GET", "/healthz").status == 200
        except ConnectionError:
            return False


@pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.name)
def test_systemd_accepts_the_unit(unit, tmp_path):
    copy = tmp_path / unit.name
    copy.write_text(unit.read_text().replace("/srv/readingsite/venv/bin/readingsite", sys.executable))
    done = subprocess.run([program("systemd-analyze"), "verify", copy], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert unit.name not in done.stderr  # A misspelt line is only a warning.


def test_cron_accepts_the_crontab():
    crontab = program("crontab")
    if "dry run" not in subprocess.run([crontab, "-h"], capture_output=True, text=True).stderr:
        pytest.skip("this crontab cannot check a file without installing it")
    done = subprocess.run([crontab, "-n", DEPLOY / "crontab"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_command_line_is_one_that_the_site_takes():
    text = "".join(path.read_text() for path in [*UNITS, DEPLOY / "crontab"])
    lines = re.findall(r"(?:bin/|\* )readingsite ([^>\n]+)", text)
    assert len(lines) == 2 + len(PARTS)
    assert set(PARTS) <= {line.split()[0] for line in lines}
    for name, *arguments in map(str.split, lines):
        load_command_class(get_commands()[name], name).create_parser("", name).parse_args(arguments)


def test_behind_nginx_a_reader_signs_up_over_https_and_cannot_choose_their_address(new_site):
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    site = new_site({"SITE_URL": url, "TRUSTED_PROXIES": "1"})
    with Nginx(site.port, port) as nginx:
        form = nginx.send("GET", "/accounts/signup/")
        assert "max-age" in form.headers["Strict-Transport-Security"]
        token = re.search(r"csrftoken=(\w+)", str(form.headers))[1]
        headers = {
            "Cookie": f"csrftoken={token}",
            "Origin": url,
            "Content-Type": "application/x-www-form-urlencoded",
            "X-Forwarded-For": "203.0.113.9",
        }
        body = f"csrfmiddlewaretoken={token}&username=newcomer&password1=a-long-password-1"
        signed_up = nginx.send("POST", "/accounts/signup/", body, headers)
    assert re.search(r"sessionid=.*Secure", str(signed_up.headers))
    assert User.objects.get(username="newcomer").signup_address == "127.0.0.1"
