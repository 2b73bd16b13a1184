import pytest
from redis import exceptions

from readingsite.core import redis
from readingsite.core.redis import Breaker, RedisDown, guarded
from tools.servers import wait_until


def failing(error):
    @guarded
    def call():
        raise error

    return call


@pytest.mark.parametrize("error", [exceptions.TimeoutError(), exceptions.ClusterDownError("down")])
def test_after_a_slow_failure_calls_fail_without_trying_and_then_one_tries_again(error):
    with pytest.raises(RedisDown):
        failing(error)()
    with pytest.raises(RedisDown, match="busy"):
        guarded(pytest.fail)()
    Breaker.closed_until -= redis.REST_SECONDS
    assert guarded(lambda: "answer")() == "answer"
    assert not Breaker.closed_until


def test_a_quick_failure_keeps_nobody_away():
    with pytest.raises(RedisDown):
        failing(exceptions.ConnectionError())()
    assert guarded(lambda: "answer")() == "answer"


def test_a_hung_redis_is_a_503_and_the_site_recovers_with_it(new_site, redis_server):
    site = new_site({"REDIS_TIMEOUT": "0.5"})
    redis_server.pause()
    assert site.status_of("/readyz?strict") == 503
    assert site.status_of("/") == 200
    redis_server.resume()
    wait_until(lambda: site.status_of("/readyz?strict") == 200)
