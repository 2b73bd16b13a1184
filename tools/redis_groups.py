"""Redis under Sentinel and as a Cluster, from private processes. `env` holds the site's settings for each."""

import secrets
import subprocess
from collections.abc import Sequence
from typing import Any, Self

from readingsite.demo import private_redis
from readingsite.generated import free_port
from tools.servers import Redis, Server, wait_until

SLOTS = 16_384
DOWN_AFTER_MS = 2000


class Sentinel(Server):
    def __init__(
        self, service: str, primary: Redis, password: str, *, port: int = 0, config: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self.url = f"redis://:{password}@127.0.0.1:{self.port}"
        self.client = private_redis.connect(self.url)
        (self.folder / "sentinel.conf").write_text(
            f"bind 127.0.0.1\nport {self.port}\nrequirepass {password}\n"
            f"sentinel monitor {service} 127.0.0.1 {port or primary.port} 2\n"
            f"sentinel auth-pass {service} {primary.password}\n"
            f"sentinel down-after-milliseconds {service} {DOWN_AFTER_MS}\n"
            f"sentinel failover-timeout {service} {DOWN_AFTER_MS * 3}\n"
            + "".join(f"{line}\n" for line in config)
        )

    def launch(self) -> subprocess.Popen:
        return self._spawn([Redis.program() or "", str(self.folder / "sentinel.conf"), "--sentinel"])

    def answers(self) -> bool:
        return private_redis.answers(self.url)


class Group:
    def __init__(self) -> None:
        self.password = secrets.token_hex(8)
        self.nodes: list[Redis] = []
        self.sentinels: list[Sentinel] = []
        self.env: dict[str, str] = {}

    def add_node(self, config: Sequence[str] = ()) -> Redis:
        common = [f"masterauth {self.password}", "repl-diskless-sync-delay 0"]
        self.nodes.append(Redis(config=[*common, *config], password=self.password))
        return self.nodes[-1].start()

    @property
    def servers(self) -> list[Server]:
        return [*self.nodes, *self.sentinels]

    def primary_with(self, pattern: str) -> Redis:
        """The primary that holds a key matching the pattern."""
        primaries = (node for node in self.nodes if node.client.info("replication")["role"] == "master")
        return next(node for node in primaries if node.client.execute_command("KEYS", pattern))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for server in self.servers:
            server.close()


def _wait_for_sync(replica: Redis) -> None:
    wait_until(lambda: replica.client.info("replication").get("master_link_status") == "up", "a replica")


class SentinelGroup(Group):
    """A primary, a replica and three sentinels."""

    SERVICE = "ReadingSite"

    def __init__(self) -> None:
        super().__init__()
        primary = self.add_node()
        _wait_for_sync(self.add_node([f"replicaof 127.0.0.1 {primary.port}"]))
        password = secrets.token_hex(8)
        self.sentinels = [Sentinel(self.SERVICE, primary, password).start() for _ in range(3)]
        wait_until(lambda: all(map(self._knows_all, self.sentinels)), "the sentinels to meet")
        self.env = {
            "REDIS_URL": f"redis://:{self.password}@{self.SERVICE}/0",
            "REDIS_SENTINELS": ",".join(f"127.0.0.1:{sentinel.port}" for sentinel in self.sentinels),
            "REDIS_SENTINEL_PASSWORD": password,
        }

    def _knows_all(self, sentinel: Sentinel) -> bool:
        state: Any = sentinel.client.sentinel_master(self.SERVICE, return_responses=True)
        return (state["num-other-sentinels"], state["num-slaves"]) == (2, 1)


class ClusterGroup(Group):
    """Three primaries, each with a replica."""

    def __init__(self) -> None:
        super().__init__()
        config = [
            "cluster-enabled yes",
            f"cluster-node-timeout {DOWN_AFTER_MS}",
            "repl-ping-replica-period 1",
        ]
        for _ in range(6):
            bus_port = free_port()
            node = self.add_node([*config, f"cluster-port {bus_port}"])
            for other in self.nodes[:-1]:
                other.client.execute_command("CLUSTER", "MEET", "127.0.0.1", node.port, bus_port)
        primaries, replicas = self.nodes[:3], self.nodes[3:]
        for n, primary in enumerate(primaries):
            primary.client.execute_command(
                "CLUSTER", "ADDSLOTSRANGE", SLOTS * n // 3, SLOTS * (n + 1) // 3 - 1
            )
        self._wait_until_all_say("INFO", b"cluster_state:ok", 1)
        for primary, replica in zip(primaries, replicas, strict=True):
            primary_id = primary.client.execute_command("CLUSTER", "MYID")
            replica.client.execute_command("CLUSTER", "REPLICATE", primary_id)
        for replica in replicas:
            _wait_for_sync(replica)
        self._wait_until_all_say("NODES", b"slave", 3)
        self.env = {
            "REDIS_URL": self.nodes[0].url,
            "REDIS_CLUSTER": "true",
            "REDIS_CLUSTER_NODES": ",".join(f"127.0.0.1:{node.port}" for node in self.nodes[1:]),
        }

    def _wait_until_all_say(self, question: str, text: bytes, times: int) -> None:
        wait_until(
            lambda: all(
                n.client.execute_command("CLUSTER", question).count(text) == times for n in self.nodes
            ),
            "the cluster to agree",
        )
