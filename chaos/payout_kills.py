"""After the crowd has left: kills the sender before and after each kind of call to a provider.

The stand-in does the killing while it holds the call, so no timing can miss and the product needs no switch.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from chaos.payouts import Payouts
from chaos.tables import Tables
from tools import seed
from tools.servers import Server, wait_until
from tools.stand_ins.server import Incoming, StandIn

MOMENTS = ("before", "after")


def kill_around_each_call(payouts: Payouts) -> None:
    """`send_payouts` calls Alipay while a web server calls WeChat Pay, so each call has one known sender."""
    stack = payouts.stack
    payer = stack.payers[0]  # Every loop has been stopped.
    payer.env = {name: value for name, value in payer.env.items() if not name.startswith("WECHAT_PAY_")}
    with ThreadPoolExecutor() as threads:
        for done in [threads.submit(_alipay, payouts, payer.start()), threads.submit(_wechat, payouts)]:
            done.result()
    payer.stop()


def _approved(payouts: Payouts, reader: seed.Reader) -> str:
    """Through the web server that is not being killed."""
    journal = payouts.journal
    bill: str = journal.insist(payouts.asking(reader, 123), journal.ports[1]).answer["id"]
    approval = journal.insist(payouts.approving(bill), journal.ports[1])
    assert approval.succeeded, f"A withdrawal made for the kills could not be approved: {approval.outcome}"
    return bill


def _has_result(payouts: Payouts, bill: str) -> bool:
    return not any(row.is_open for row in Tables(payouts.stack.database).payouts() if row.bill_number == bill)


def _alipay(payouts: Payouts, payer: Server) -> None:
    alipay, reader = payouts.stack.alipay, payouts.winners["alipay"][0]
    # First an answer that is lost after paying, which a sender that lives must not take for a failure.
    alipay.watch = _lose_transfers_answer
    wait_until(partial(_has_result, payouts, _approved(payouts, reader)), "a result after a lost answer")
    payer.kill()
    bill = _approved(payouts, reader)
    for call in ("transfer", "query"):
        for moment in MOMENTS:
            _kill(alipay, payer, moment, partial(_body_has, call))
            payouts.kills.append(f"{moment} Alipay's {call}")
    payer.start()
    wait_until(partial(_has_result, payouts, bill), "a result from Alipay after the kills")


def _lose_transfers_answer(moment: str, request: Incoming) -> None:
    """Not as a mishap for the next call, which may be a query."""
    if moment == "after" and _body_has("transfer", request):
        raise ConnectionAbortedError


def _wechat(payouts: Payouts) -> None:
    journal, wechat_pay, reader = payouts.journal, payouts.stack.wechat_pay, payouts.winners["wechat"][0]

    def collect(bill: str, port: int = journal.ports[1]) -> bool:
        return journal.send(payouts.step("collect", reader, bill), port).answer.get("state") in (
            "paid",
            "failed",
        )

    # The first loses its package in the kills, and so is cancelled. The second is confirmed.
    lost, confirmed = _approved(payouts, reader), _approved(payouts, reader)
    # If the crowd last met an empty balance, collecting is refused for a while.
    wait_until(partial(payouts.collect_and_confirm, reader, confirmed), "a transfer to confirm")
    for call, bill, ending in (
        ("create", lost, "bills"),
        ("cancel", lost, "cancel"),
        ("query", confirmed, confirmed),
    ):
        for moment in MOMENTS:
            poke = partial(collect, bill, journal.ports[0])
            _kill(wechat_pay, payouts.stack.sites[0], moment, partial(_path_ends, ending), poke)
            payouts.kills.append(f"{moment} WeChat Pay's {call}")
    payouts.stack.sites[0].start()
    wait_until(lambda: collect(lost) and collect(confirmed), "results from WeChat Pay after the kills")


def _path_ends(ending: str, request: Incoming) -> bool:
    return request.path.endswith(ending)


def _body_has(word: str, request: Incoming) -> bool:
    return word.encode() in request.body


def _kill(
    stand_in: StandIn,
    sender: Server,
    at: str,
    is_the_call: Callable[[Incoming], bool],
    poke: Callable[[], object] = lambda: None,
) -> None:
    """Starts the sender, and returns once it is dead. "Before", the provider never hears of the call."""
    killed = threading.Event()

    def watch(moment: str, request: Incoming) -> None:
        if moment == at and not killed.is_set() and is_the_call(request):
            sender.kill()
            killed.set()
            raise ConnectionAbortedError

    def is_dead() -> bool:
        poke()
        return killed.wait(0.3)

    stand_in.watch = watch
    sender.start()
    wait_until(is_dead, f"the moment {at} a call to a provider")
