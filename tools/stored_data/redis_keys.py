"""Redis's keys, to and from JSON. DUMP's bytes are unreadable, and load only in the same program."""

from typing import Any


def _text(value: bytes) -> str:
    """One character for each byte, so that a pickle survives and its class's name shows."""
    return value.decode("latin-1")


def _bytes(text: str) -> bytes:
    return text.encode("latin-1")


def dump(client: Any) -> dict[str, dict[str, Any]]:
    keys = {}
    for key in sorted(client.keys()):
        kind, life_ms = client.type(key).decode(), client.pttl(key)
        value: Any
        match kind:
            case "none":  # It has just expired.
                continue
            case "string":
                value = _text(client.get(key) or b"")
            case "hash":
                value = {_text(field): _text(item) for field, item in sorted(client.hgetall(key).items())}
            case "list":
                value = [_text(item) for item in client.lrange(key, 0, -1)]
            case "set":
                value = sorted(_text(item) for item in client.smembers(key))
            case "zset":
                value = {_text(item): score for item, score in client.zrange(key, 0, -1, withscores=True)}
            case _:
                raise ValueError(f"{key!r} is a {kind}, which cannot be frozen yet.")
        if value:
            keys[_text(key)] = {"type": kind, "life_ms": life_ms if life_ms > 0 else None, "value": value}
    return keys


def load(client: Any, keys: dict[str, dict[str, Any]]) -> None:
    for name, stored in keys.items():
        key, value = _bytes(name), stored["value"]
        match stored["type"]:
            case "string":
                client.set(key, _bytes(value))
            case "hash":
                client.hset(key, mapping={_bytes(field): _bytes(item) for field, item in value.items()})
            case "list":
                client.rpush(key, *map(_bytes, value))
            case "set":
                client.sadd(key, *map(_bytes, value))
            case "zset":
                client.zadd(key, {_bytes(item): score for item, score in value.items()})
        if stored["life_ms"]:
            client.pexpire(key, stored["life_ms"])
