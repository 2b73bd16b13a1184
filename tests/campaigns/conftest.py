import pytest

from tests.campaigns.steps import day, go_to


@pytest.fixture(autouse=True)
def noon(clock):
    """So that no test runs over a real midnight."""
    go_to(clock, day())
