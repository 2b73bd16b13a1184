"""What the site needs of Redis holds on the real one and on fakeredis."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from redis import exceptions

from readingsite.demo import private_redis
from tests.support.crowd import at_once
from tools.servers import Redis, wait_until


@pytest.fixture
def redis(redis_server):
    return redis_server.client


def test_a_script_runs_and_is_then_known_by_its_hash(redis):
    script = "return {redis.call('INCR', KEYS[1]), ARGV[1], redis.call('GET', 'missing'), {1.9}}"
    assert redis.eval(script, 1, "count", b"\x00\r\n") == [1, b"\x00\r\n", None, [1]]
    assert redis.evalsha(redis.register_script(script).sha, 1, "count", "")[0] == 2


def test_an_unknown_script_gets_noscript(redis):
    with pytest.raises(exceptions.NoScriptError):
        redis.evalsha("0" * 40, 0)


def test_an_error_leaves_the_connection_usable(redis):
    redis.set("text", "a")
    with pytest.raises(exceptions.ResponseError, match="WRONGTYPE"):
        redis.eval("return redis.call('HGET', KEYS[1], 'a')", 1, "text")
    assert redis.get("text") == b"a"


@pytest.mark.parametrize("login", ["", ":wrong@"])
def test_a_client_without_the_password_is_refused(redis_server, login):
    with pytest.raises(exceptions.AuthenticationError):
        private_redis.connect(f"redis://{login}127.0.0.1:{redis_server.port}").get("a")


def test_long_replies_and_pipelines_arrive_whole(redis):
    redis.set("long", b"x" * 5_000_000)
    redis.zadd("scores", {"a": 1_700_000_000_123})
    steps = redis.pipeline().get("long").zrange("scores", 0, -1, withscores=True).hgetall("missing")
    assert steps.execute() == [b"x" * 5_000_000, [(b"a", 1_700_000_000_123)], {}]


def test_scripts_are_atomic_in_a_crowd(redis):
    script = (
        "local n = (tonumber(redis.call('GET', KEYS[1])) or 0) + 1 redis.call('SET', KEYS[1], n) return n"
    )
    assert sorted(at_once([lambda: redis.eval(script, 1, "n")] * 40)) == list(range(1, 41))


def test_data_outlives_a_clean_stop(redis, redis_down):
    redis.hset("reading", "seconds", 7)
    with redis_down(), pytest.raises(exceptions.ConnectionError):
        redis.ping()
    assert redis.hget("reading", "seconds") == b"7"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux offers a signal to a chosen thread")
def test_the_stand_in_stops_whichever_thread_is_offered_the_signal():
    with Redis(fake=True) as server:
        threads = {int(task.name) for task in Path(f"/proc/{server.pid}/task").iterdir()}
        os.kill(min(threads - {server.pid}), signal.SIGTERM)
        assert server.process.wait(30) == 0


@pytest.mark.parametrize("by_command", [False, True])
def test_the_stand_in_saves_every_write_that_it_answered_while_stopping(by_command):
    with Redis(fake=True) as server:
        server.client.mset({f"slow to save {number}": 1 for number in range(2000)})

        def write():
            answered = []
            with suppress(exceptions.ConnectionError):
                while True:
                    server.client.set(key := f"written {len(answered)}", 1)
                    answered.append(key)
            return answered

        def stop():
            wait_until(lambda: server.client.exists("written 1"))
            private_redis.shut_down(server.url) if by_command else server.process.terminate()

        answered, _ = at_once([write, stop])
        assert server.process.wait(30) == 0
        assert server.start().client.exists(*answered) == len(answered)


def test_a_snapshot_takes_redis_back(redis, redis_server):
    redis.rpush("free", 1, 2)
    snapshot = redis_server.snapshot()
    redis.lpop("free")
    redis.set("later", 1)
    redis_server.restore(snapshot)
    assert (redis.lrange("free", 0, -1), redis.get("later")) == ([b"1", b"2"], None)
