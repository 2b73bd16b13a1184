import re

import pytest

from tools.servers import ROOT, SETTING_NAMES, Site


def test_every_setting_is_documented():
    assert SETTING_NAMES - set(re.findall(r"`([A-Z_]+)`", (ROOT / "docs/settings.md").read_text())) == set()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SITE_URL", "read.example.com"),
        ("REDIS_URL", "127.0.0.1:6379"),
        ("REDIS_SENTINELS", "127.0.0.1:port"),
        ("REDIS_TIMEOUT", "0"),
    ],
)
def test_a_bad_setting_stops_the_site_and_is_named(name, value):
    done = Site({name: value}).manage("check", check=False)
    assert done.returncode
    assert name in done.stderr
