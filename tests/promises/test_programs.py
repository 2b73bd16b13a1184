"""A program written against a release keeps working. Never edit a names.txt: mend the code instead."""

import inspect
import re
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest
from django.urls import get_resolver

from tools.freeze_names import members, other_names
from tools.servers import ROOT

RELEASES = sorted(Path(__file__).parent.glob("releases/*/names.txt"))
PYTHON = re.compile(r"python ([\w.]+):?([\w.]*)(?:\((.*)\))?")
each_release = pytest.mark.parametrize("names", RELEASES, ids=lambda path: path.parent.name)


def look_up(holder, name):
    return None if inspect.isclass(holder) and members(holder).get(name, 1) is None else getattr(holder, name)


def check_calls(function, released_arguments):
    """Raises TypeError unless every call that the release took means the same today."""
    then = inspect.signature(eval(f"lambda {released_arguments}: None")).parameters.values()
    now = inspect.signature(function)
    in_order = [p for p in then if p.kind is p.POSITIONAL_OR_KEYWORD]
    by_name = [p for p in then if p.kind is p.KEYWORD_ONLY]
    now.bind(**{p.name: None for p in in_order + by_name if p.default is p.empty})
    bound = now.bind(*(p.name for p in in_order), **{p.name: p.name for p in by_name})
    if any(isinstance(value, str) and value != name for name, value in bound.arguments.items()):
        raise TypeError("its arguments are in another order")


def broken(line):
    module, path, arguments = PYTHON.fullmatch(line).groups()
    try:
        thing = reduce(look_up, filter(None, path.split(".")), import_module(module))
        if arguments is not None:
            check_calls(thing, arguments)
    except (ImportError, AttributeError, TypeError) as error:
        return f"{line}: {error}"
    return None


def test_the_first_release_is_frozen():
    assert RELEASES[0].parent.name == "1"


@each_release
def test_its_functions_and_classes_take_the_same_arguments(names):
    get_resolver().url_patterns  # noqa: B018 (Some admin modules can be imported only after the admin's own.)
    lines = [line for line in names.read_text().splitlines() if line.startswith("python ")]
    assert [fault for fault in map(broken, lines) if fault] == []


@each_release
def test_its_models_commands_flags_settings_routes_and_api_fields_are_all_there(names):
    now = other_names(ROOT)
    gone = {line for line in names.read_text().splitlines() if not line.startswith("python ")} - now

    def needs_less_now(line):
        route, needs, fields = line.partition(" needs")
        today = [each.partition(" needs")[2] for each in now if each.startswith(f"{route} needs")]
        return needs and any(set(each.split()) <= set(fields.split()) for each in today)

    assert sorted(line for line in gone if not needs_less_now(line)) == []


@pytest.mark.parametrize(
    "line",
    [
        "python readingsite.core.cash",
        "python readingsite.core.money:dollars(fen)",
        "python readingsite.core.money:price(cents)",
        "python readingsite.core.money:price()",
        "python readingsite.core.money:price(fen, sign=...)",
        "python readingsite.core.limits:limit_per_minute(limit, key)",
        "python readingsite.core.outcomes:Outcome.JACKPOT",
        "python readingsite.wallet.books:Books.stolen_fen",
    ],
)
def test_a_name_or_argument_that_is_gone_is_noticed(line):
    assert broken(line)
