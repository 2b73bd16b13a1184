from functools import partial

import pytest

from tests.articles.importing.steps import command


@pytest.fixture
def run(db, tmp_path):
    return partial(command, tmp_path)
