import json
from typing import Any

from articles.reading import store, tokens
from readingsite.core.clock import now_ms


def application(environ: dict[str, Any], start_response: Any) -> list[bytes]:
    if environ["REQUEST_METHOD"] != "POST":
        start_response("405 Method Not Allowed", [])
        return []
    body, now = json.loads(environ["wsgi.input"].read()), now_ms()
    opened = tokens.verify(body["token"], now_ms=now)
    seconds = store.beat(opened, now_ms=now, form="seconds", amount=body["seconds"], depth=body["depth"])
    start_response("200 OK", [("Content-Type", "application/json")])
    return [json.dumps({"seconds": seconds}).encode()]
