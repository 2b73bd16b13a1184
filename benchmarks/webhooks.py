"""Winning grabs while every win goes to a webhook, against the same with no webhook and no sender."""

import socketserver
import threading
from collections.abc import Iterator, Sequence
from statistics import median

from django.db.models import Count, Max

from benchmarks import grabs, wrk
from benchmarks.results import Figure, Options, alternate, check
from readingsite.events import feed, steps
from readingsite.events.models import Event, Webhook
from readingsite.pool.models import Unit
from redpackets.models import MOST_SHARES
from tools import seed
from tools.rig import Rig
from tools.servers import Site, wait_until


class Receiver(socketserver.StreamRequestHandler):
    """As cheap as can be, since a real one has a machine of its own."""

    ids: set[bytes] = set()

    def handle(self) -> None:
        length = 0
        for line in self.rfile:
            name, _colon, value = line.partition(b":")
            if name == b"Content-Length":
                length = int(value)
            elif name == b"webhook-id":
                self.ids.add(value)
            elif line == b"\r\n":
                self.rfile.read(length)
                self.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    readers = seed.signed_in(min(grabs.READERS_A_SECOND * options.seconds * rig.workers, MOST_SHARES))
    site, lags = rig.site(), list[float]()
    site.env["WEBHOOK_ALLOW_PRIVATE"] = "true"
    with site, socketserver.ThreadingTCPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_address[1]}/"
        try:
            grabs._win(site, grabs.Product, readers, 1)
            on, off = alternate(
                options.rounds,
                lambda: _with_webhook(site, url, readers, options.seconds, lags),
                lambda: grabs._win(site, grabs.Product, readers, options.seconds),
            )
        finally:
            server.shutdown()
    yield wrk.compare("Winning grabs with a webhook on, against none", on, off, at_least=0.85)
    yield Figure("The last win's event arrives, after the crowd has gone", median(lags), " s")


def _with_webhook(
    site: Site, url: str, readers: Sequence[seed.Reader], seconds: int, lags: list[float]
) -> wrk.Load:
    feed.collect()  # The other turn's wins.
    Receiver.ids.clear()
    webhook = Webhook.objects.create(url=url, events=[Event.Type.WON])
    steps.send_test(webhook)
    sender = site.spawn("send_webhooks", "--loop", "--verbosity=0")
    try:
        wait_until(lambda: Receiver.ids, "the sender to start")
        Receiver.ids.clear()
        load = grabs._win(site, grabs.Product, readers, seconds)
        wins = Unit.objects.filter(won_at__gte=webhook.created_at).aggregate(
            count=Count("pk"), last=Max("won_at")
        )
        wait_until(lambda: len(Receiver.ids) >= wins["count"], "every win's event")
    finally:
        sender.terminate()
        sender.wait()
    check(len(Receiver.ids) == wins["count"], f"{wins['count']} wins gave {len(Receiver.ids)} events")
    lags.append((webhook.deliveries.latest("tried_at").tried_at - wins["last"]).total_seconds())
    webhook.delete()
    return load
