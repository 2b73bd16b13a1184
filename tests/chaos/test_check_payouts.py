from collections import Counter

import pytest

from chaos import check_payouts
from chaos.findings import Findings
from chaos.tables import PayoutRow
from tools.stand_ins.server import Payment

PAYMENT = Payment("W1", "payee", 123)


@pytest.mark.parametrize(
    ("ledger", "state", "lost_fen", "doubled_fen", "breaches"),
    [
        ([PAYMENT], "paid", 0, 0, 0),
        ([], "failed", 0, 0, 0),
        ([], "sending", 0, 0, 1),
        ([], "paid", 123, 0, 1),
        ([PAYMENT], "failed", 0, 123, 1),
        ([PAYMENT], "paid by file", 0, 123, 1),
        ([PAYMENT, PAYMENT], "paid", 0, 123, 1),
        ([PAYMENT, PAYMENT._replace(bill_number="W2")], "paid", 0, 123, 1),
        ([PAYMENT._replace(amount_fen=124)], "paid", 123, 124, 2),
        ([PAYMENT._replace(payee="another")], "paid", 123, 123, 2),
    ],
)
def test_any_difference_between_ledger_and_books_is_found(ledger, state, lost_fen, doubled_fen, breaches):
    check_payouts.check(ledger, [PayoutRow("W1", 1, "payee", 123, state)], found := Findings())
    harm = (found.harm["lost", "money"], found.harm["doubled", "money"], len(found.breaches))
    assert harm == (lost_fen, doubled_fen, breaches)


def test_an_accepted_forgery_is_found():
    check_payouts.check_notices(
        Counter([("genuine", 204), ("stale", 401), ("forged", 204)]), found := Findings()
    )
    assert found.breaches == ["1 forged notifications were answered 204"]
