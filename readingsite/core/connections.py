"""Gives django-redis one redis-py client per process: for one server, Sentinel or a Cluster."""

from functools import cache
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from redis import Redis, RedisCluster, Sentinel
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode
from redis.connection import parse_url
from redis.retry import Retry

MAX_CONNECTIONS = 256
TLS = "rediss://"


@cache
def connect(url: str) -> Any:
    options: dict[str, Any] = {
        "socket_timeout": settings.REDIS_TIMEOUT,
        "socket_connect_timeout": settings.REDIS_TIMEOUT,
        "max_connections": MAX_CONNECTIONS,
        # A command that timed out may have run, and `seconds` beats must not count twice.
        "retry": Retry(NoBackoff(), 0),
        "protocol": 2,
    }
    if settings.REDIS_CLUSTER:
        # More nodes to ask, so that a process can start while the URL's is down.
        nodes = [ClusterNode(*address) for address in _addresses(settings.REDIS_CLUSTER_NODES, 6379)]
        return RedisCluster.from_url(url, startup_nodes=nodes, require_full_coverage=False, **options)
    if settings.REDIS_SENTINELS:
        return _through_sentinels(url, options)
    return Redis.from_url(url, **options)


def _addresses(texts: list[str], default_port: int) -> list[tuple[str, int]]:
    addresses = [urlsplit(f"//{text.strip().removeprefix(TLS)}") for text in texts]
    return [(address.hostname or "", address.port or default_port) for address in addresses]


def _through_sentinels(url: str, options: dict[str, Any]) -> Any:
    address = ("host", "port", "connection_class")
    from_url = {key: value for key, value in parse_url(url).items() if key not in address}
    for_sentinels = options | {"password": settings.REDIS_SENTINEL_PASSWORD or None}
    if settings.REDIS_SENTINELS[0].strip().startswith(TLS):
        for_sentinels |= {"ssl": True} | {k: v for k, v in from_url.items() if k.startswith("ssl_")}
    sentinel = Sentinel(_addresses(settings.REDIS_SENTINELS, 26379), sentinel_kwargs=for_sentinels)
    # The URL's host is the service's name, and keeps its case.
    service = urlsplit(url).netloc.rpartition("@")[2].partition(":")[0]
    return sentinel.master_for(service, ssl=url.startswith(TLS), **(options | from_url))


class ConnectionFactory:
    def __init__(self, options: dict[str, Any]) -> None:
        """Every cache alias shares the one client, so their options say nothing here."""

    def connect(self, url: str) -> Any:
        return connect(url)

    def disconnect(self, connection: Any) -> None:
        connection.close()
