import threading
from itertools import count
from unittest.mock import Mock

import pytest
from django.db import OperationalError

from readingsite.core.recent import Recent

LOST = OperationalError(2013, "Lost connection to server during query")


@pytest.fixture
def recent(settings, clock):
    settings.PAGE_CACHE_SECONDS = 2
    return Recent(most=3)


def test_a_value_is_made_again_after_two_seconds(recent, clock):
    make, seen = count(1).__next__, []
    for _ in range(4):
        seen.append(recent.get("key", make))
        clock.shift(1)
    assert seen == [1, 1, 2, 2]


@pytest.mark.parametrize(("age", "given"), [(2, "old"), (3600, "new")])
def test_while_one_remakes_it_the_rest_get_the_old_one_unless_it_is_too_old(
    recent, clock, monkeypatch, age, given
):
    monkeypatch.setattr("readingsite.core.recent.PATIENCE_SECONDS", 60)
    recent.get("key", lambda: "old")
    clock.shift(age)
    begun, go_on = threading.Event(), threading.Event()
    maker = threading.Thread(target=recent.get, args=["key", lambda: (begun.set(), go_on.wait(60)) and "new"])
    maker.start()
    begun.wait(60)
    if given == "new":
        threading.Timer(0.1, go_on.set).start()
    assert recent.get("key", Mock(side_effect=AssertionError("made twice"))) == given
    go_on.set()
    maker.join()


def test_an_outage_keeps_the_old_value_and_is_tried_again_at_the_usual_pace(recent, clock):
    recent.get("key", lambda: "old")
    clock.shift(60)
    failing = Mock(side_effect=LOST)
    assert [recent.get("key", failing) for _ in range(3)] == ["old"] * 3
    assert failing.call_count == 1
    with pytest.raises(OperationalError):
        recent.get("other", failing)
    assert list(recent.kept) == ["key"]


def test_what_is_gone_is_forgotten_and_the_oldest_makes_room(recent, clock):
    for key in range(5):
        recent.get(key, lambda: "value")
    clock.shift(2)
    assert recent.get(4, lambda: None) is None
    assert (list(recent.kept), recent.weight) == ([2, 3], 2)
