import pytest

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/readyz/"])
def test_a_probe_works_by_address_and_over_plain_http(client, settings, path):
    settings.SECURE_SSL_REDIRECT = True
    response = client.get(path, headers={"Host": "10.0.0.7:8000"})
    assert (response.status_code, response.json()["status"]) == (200, "ok")


def test_other_routes_still_check_the_host(client):
    assert client.get("/api/schema/", headers={"Host": "10.0.0.7:8000"}).status_code == 400


def test_liveness_needs_neither_sql_nor_redis(client, redis_down, django_assert_num_queries):
    with redis_down(), django_assert_num_queries(0):
        assert client.get("/healthz").status_code == 200


def test_without_redis_a_host_is_degraded_but_stays_in_service(client, redis_down):
    with redis_down():
        response, strict = client.get("/readyz"), client.get("/readyz?strict")
    assert response.json() == {"status": "degraded", "database": True, "redis": False}
    assert (response.status_code, strict.status_code) == (200, 503)


def test_without_the_database_a_host_is_alive_but_not_ready_until_it_returns(site, database_server):
    database_server.kill()
    assert (site.status_of("/healthz"), site.status_of("/readyz")) == (200, 503)
    database_server.start()
    assert site.status_of("/readyz") == 200


def test_a_probe_takes_no_post(client):
    assert client.post("/healthz").status_code == 405
