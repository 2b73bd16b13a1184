"""The stand-ins' ledgers against the withdrawals, bill by bill."""

from collections import Counter

from chaos.findings import Findings
from chaos.tables import PayoutRow
from tools.stand_ins.server import Payment


def check(ledger: list[Payment], rows: list[PayoutRow], found: Findings) -> None:
    booked = Counter(Payment(r.bill_number, r.payee, r.amount_fen) for r in rows if r.state == "paid")
    states = {row.bill_number: row.state for row in rows}
    extra, missing = (list(each.elements()) for each in (Counter(ledger) - booked, booked - Counter(ledger)))
    for bill, _payee, amount_fen in extra:
        found.doubled("money", amount_fen, f"a provider paid {bill} beyond the books: {states.get(bill)}")
    for bill, _payee, amount_fen in missing:
        found.lost("money", amount_fen, f"{bill} is marked paid, and no provider paid it so")
    for row in rows:
        found.require(not row.is_open, f"{row.bill_number} is still {row.state}")
    results = ", ".join(f"{state} {count}" for state, count in Counter(states.values()).most_common())
    found.notes.append(
        f"Payouts: {len(missing)} lost, {len(extra)} doubled; {results}; "
        f"{sum(p.amount_fen for p in ledger):,} fen in the ledgers, "
        f"{sum(p.amount_fen for p in booked.elements()):,} in the books"
    )


def check_notices(notices: Counter[tuple[str, int]], found: Findings) -> None:
    for (kind, status), times in notices.items():
        fits = status in (204 if kind == "genuine" else 401, 503)
        found.require(fits, f"{times} {kind} notifications were answered {status}")
