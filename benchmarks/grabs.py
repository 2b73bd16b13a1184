"""Grabs on one red packet, each from a different reader with a real session and CSRF token."""

from collections.abc import Iterator, Sequence

from django.db.models import Count, Sum

from benchmarks import wrk
from benchmarks.baseline.models import Claim, Packet
from benchmarks.contenders import BASELINE
from benchmarks.results import Figure, Options, alternate, check
from readingsite.rewards import lifecycle
from readingsite.rewards.models import Unit
from redpackets.models import MOST_SHARES, RedPacket
from tools import seed
from tools.http_client import Client
from tools.rig import Rig
from tools.servers import Site

FEN_A_SHARE = 10
# More than a worker can serve. If the readers do run out, their second grabs fail the check.
READERS_A_SECOND = 2500
SMALL_PACKET = 10


class Product:
    def __init__(self, shares: int) -> None:
        self.shares = shares
        self.packet = RedPacket.objects.create(
            title="A sample", total_fen=shares * FEN_A_SHARE, stock=shares, wins_per_address=0
        )
        lifecycle.publish(self.packet, by=None)
        self.route = f"red-packets/{self.packet.public_id}/grab/"

    def books(self) -> tuple[int, int, int]:
        """Wins, distinct winners, and the fen won and left together."""
        won = self.packet.units.filter(state=Unit.State.WON)
        total_fen = self.packet.units.aggregate(fen=Sum("amount_fen"))["fen"]
        return won.count(), won.values("reader").distinct().count(), total_fen


class Baseline:
    def __init__(self, shares: int) -> None:
        self.shares = shares
        self.packet = Packet.objects.create(shares_left=shares, left_fen=shares * FEN_A_SHARE)
        self.route = f"red-packets/{self.packet.pk}/grab/"

    def books(self) -> tuple[int, int, int]:
        self.packet.refresh_from_db()
        won = Claim.objects.filter(packet=self.packet).aggregate(
            wins=Count("pk"), winners=Count("reader", distinct=True), fen=Sum("amount_fen")
        )
        return won["wins"], won["winners"], won["fen"] + self.packet.left_fen


Kind = type[Product] | type[Baseline]


def winning(rig: Rig, options: Options) -> Iterator[Figure]:
    readers = seed.signed_in(min(READERS_A_SECOND * options.seconds * rig.workers, MOST_SHARES))
    with rig.site() as product, rig.site(BASELINE) as baseline:
        _win(product, Product, readers, 1)
        _win(baseline, Baseline, readers, 1)
        ours, theirs = alternate(
            options.rounds,
            lambda: _win(product, Product, readers, options.seconds),
            lambda: _win(baseline, Baseline, readers, options.seconds),
        )
    yield wrk.compare("Winning grabs, against SELECT … FOR UPDATE", ours, theirs, at_least=3)


def sold_out(rig: Rig, options: Options) -> Iterator[Figure]:
    readers = seed.signed_in(500 if options.quick else 5000)
    with rig.site() as product, rig.site(BASELINE) as baseline:
        _miss(product, Product, readers, 1)
        _miss(baseline, Baseline, readers, 1)
        ours, theirs = alternate(
            options.rounds,
            lambda: _miss(product, Product, readers, options.seconds),
            lambda: _miss(baseline, Baseline, readers, options.seconds),
        )
    yield wrk.compare("Grabs once sold out, against SELECT … FOR UPDATE", ours, theirs, at_least=10)


def _crowd(site: Site, route: str, readers: Sequence[seed.Reader], seconds: int, status: int) -> wrk.Load:
    seed.cache_sessions(readers)
    return wrk.drive(
        site, (wrk.post(route, r.session, r.pk) for r in readers), seconds=seconds, status=status
    )


def _wins(packet: Product | Baseline) -> int:
    wins, winners, total_fen = packet.books()
    check(wins == winners, f"{winners} readers have {wins} shares")
    check(total_fen == packet.shares * FEN_A_SHARE, f"the shares add up to {total_fen} fen")
    return wins


def _win(site: Site, kind: Kind, readers: Sequence[seed.Reader], seconds: int) -> wrk.Load:
    packet = kind(len(readers))
    load = _crowd(site, packet.route, readers, seconds, 201)
    load.check_stored(_wins(packet), "wins")
    return load


def _miss(site: Site, kind: Kind, readers: Sequence[seed.Reader], seconds: int) -> wrk.Load:
    packet, client = kind(SMALL_PACKET), Client(site.port)
    outcomes = [client.post(packet.route, r.session).json()["outcome"] for r in readers[: SMALL_PACKET + 1]]
    check(outcomes == ["won"] * SMALL_PACKET + ["sold_out"], f"emptying the packet gave {outcomes}")
    load = _crowd(site, packet.route, readers[SMALL_PACKET:], seconds, 409)
    check(_wins(packet) == SMALL_PACKET, "a sold-out packet gave more shares")
    return load
