"""Servers and markers. docs/contributing.md lists the fixtures."""

import gc
import os
from contextlib import ExitStack, contextmanager

import pytest
from django.conf import settings
from django.db import connections, transaction
from django.utils import translation

from readingsite.core.caches import LimitCache
from readingsite.core.redis import Breaker
from tests.support import services
from tests.support.browser import browser, new_page, page, whole_browser  # noqa: F401
from tests.support.busy import busy_site  # noqa: F401
from tests.support.cast import admin_user, api, cashier, editor, finance, other_reader, reader, support  # noqa: F401
from tests.support.database import django_db_keepdb, django_db_modify_db_settings, django_db_setup  # noqa: F401
from tests.support.editing import desk, read, round_trips  # noqa: F401
from tests.support.gateway import caches_expire, empty_caches, gateway, live_server  # noqa: F401
from tests.support.reading import clock  # noqa: F401
from tests.support.webkit import webkit  # noqa: F401
from tools.servers import Site, wait_until

SITE_LOGS = {}  # This test's sites, and where its part of each one's log begins.

LONG = ("tests/journeys/", "tests/demo/", "tests/ops/", "tests/promises/", "tests/scripts/")
WITH_PROCESSES = (
    "tests/demo/test_demo.py",
    "tests/management/",
    "tests/ops/test_deploy_files.py",
    "tests/ops/test_settings.py",
    "tests/promises/test_stored_data.py",
)
# Besides the tests in this process that need real servers, which are those of locks and row bounds.
ON_MYSQL = (
    "tests/crowd/test_arrival.py",
    "tests/rewards/test_questions.py",
    "tests/rewards/test_share_of_the_text.py",
)


def pytest_configure():
    gc.set_threshold(50_000)  # At the default, collecting takes a tenth of the run.
    os.environ["DJANGO_SETTINGS_MODULE"] = "readingsite.settings"  # For the processes that tests start.
    if services.IN_CI and services.MISSING:
        raise pytest.UsageError(f"TEST_SERVERS=real needs {', '.join(services.MISSING)}.")


def pytest_report_header():
    database = services.database.program() if services.database else "SQLite"
    return f"servers: {database}, {'fakeredis' if services.redis.fake else services.redis.program()}"


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")
        if "webkit" in item.fixturenames:
            item.add_marker("webkit")
        if "database_server" in item.fixturenames:
            item.add_marker("real_servers")
        if {"site", "new_site"} & set(item.fixturenames) or item.nodeid.startswith(WITH_PROCESSES):
            item.add_marker("processes")
        if {"desk", "admin_client"} & set(item.fixturenames) or "admin" in item.nodeid.partition("::")[0]:
            item.add_marker("admin")
        marks = {mark.name for mark in item.iter_markers()}
        is_light = (
            not marks & {"processes", "browser", "webkit"} and "database_server" not in item.fixturenames
        )
        if (
            is_light
            and "sick" not in item.nodeid
            and ("real_servers" in marks or item.nodeid.startswith(ON_MYSQL))
        ):
            item.add_marker("mysql")
    if services.MODE != "real":
        elsewhere = {"real_servers", "browser", "webkit", "admin"} if services.IN_CI else {"real_servers"}
        left_out = {item for item in items if elsewhere & {mark.name for mark in item.iter_markers()}}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]
    yield
    if hasattr(config, "workerinput"):  # Long files first, so that the workers end together.
        items.sort(key=lambda item: not item.nodeid.startswith(LONG))


def pytest_collection_finish():
    caches_expire()  # It finds the caches through the collector, which does not list what is frozen.
    gc.freeze()  # What has been imported stays, and need not be looked through again.


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_servers") and services.MISSING:
        pytest.skip(f"needs {', '.join(services.MISSING)}")
    if item.get_closest_marker("browser") and not services.CHROMIUM:
        (pytest.fail if services.IN_CI else pytest.skip)("needs Chromium on PATH")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.failed:
        logs = {server: start for server, start in SITE_LOGS.items() if server.folder.exists()}
        report.sections += [
            (f"Log of {server.url}", server.log()[start:][-5000:]) for server, start in logs.items()
        ]
    return report


@pytest.fixture(autouse=True)
def redis_server():
    """Running and empty at the start of every test."""
    services.redis.start().client.flushall()
    LimitCache.stand_in.clear()
    Breaker.closed_until = 0.0
    yield services.redis
    translation.deactivate()


@pytest.fixture(autouse=True)
def announce_without_a_commit(monkeypatch):
    """The `db` fixture's transaction never commits, so inside it Redis hears of a reward at once."""

    def on_commit(work):
        is_wrapped = any(block._from_testcase for block in connections["default"].atomic_blocks)
        return work() if is_wrapped else transaction.on_commit(work)

    monkeypatch.setattr("readingsite.rewards.redis.on_commit", on_commit)


@pytest.fixture
def database_server(transactional_db):
    yield services.database
    services.database.start()
    connections.close_all()


@pytest.fixture
def redis_down(redis_server):
    """`with redis_down():` stops Redis for every process, then brings it back with its data."""

    @contextmanager
    def outage():
        redis_server.stop()
        try:
            yield
        finally:
            redis_server.start()
            Breaker.closed_until = 0.0

    return outage


@pytest.fixture(scope="session")
def shared_site():
    server = Site(settings.SITE_ENV)
    yield server
    server.close()


@pytest.fixture
def site(transactional_db, shared_site):
    """A real `serve` on the test database. Tests share the process, since it takes seconds to start."""
    shared_site.start()
    wait_until(lambda: shared_site.status_of("/readyz?strict") == 200, "the last test's outage to pass")
    SITE_LOGS[shared_site] = len(shared_site.log())
    yield shared_site
    SITE_LOGS.clear()


@pytest.fixture
def new_site(transactional_db):
    """new_site({"BEAT_INTERVAL": "1"}, workers=2) starts one for this test alone."""

    def start(env=None, **options):
        server = sites.enter_context(Site(settings.SITE_ENV | (env or {}), **options))
        SITE_LOGS[server] = 0
        return server

    with ExitStack() as sites:
        yield start
        SITE_LOGS.clear()
