import re
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pkgutil import resolve_name

import pytest

from readingsite.old_names import MOVED
from tools.freeze_names import PACKAGES
from tools.servers import ROOT


def test_each_old_name_is_the_very_same_object_as_its_new_one():
    assert [old for old, new in MOVED.items() if resolve_name(old) is not resolve_name(new)] == []


def test_a_name_that_never_existed_is_still_an_error():
    with pytest.raises(AttributeError, match="Sitting"):
        import_module("coupons.redeeming").Sitting  # noqa: B018


def test_an_old_path_works_as_a_programs_first_import():
    subprocess.run([sys.executable, "-c", "from articles import tokens; tokens.Ticket"], cwd=ROOT, check=True)


def test_no_three_classes_share_a_name():
    files = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    names = Counter(name for path in files for name in re.findall(r"^class (\w+)", path.read_text(), re.M))
    assert {name for name, count in names.items() if count > 2} == {"Command", "Migration"}
