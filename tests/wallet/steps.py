"""Short ways to put money through a wallet."""

from uuid import uuid4

from readingsite.wallet import paying
from readingsite.wallet.models import Withdrawal
from readingsite.wallet.withdrawing import withdraw
from tests.support import make

LIST = "/admin/wallet/withdrawal/"


def fund(reader, fen, address=None):
    return make.win(make.packet(fen, 1), reader, address=address)


def ask(reader, fen=100, payee=None, request_id=None):
    payee, request_id = payee or f"payee-{reader.pk}", request_id or uuid4().hex
    return withdraw(reader, amount_fen=fen, payee=payee, request_id=request_id)[0]


def requests(how_many):
    """One withdrawal of ¥1 for each of that many new readers."""
    packet, readers = make.packet(100 * how_many, how_many, split="equal"), make.readers(how_many)
    for reader in readers:
        make.win(packet, reader)
    return [ask(reader) for reader in readers]


def ids(rows):
    return [row.pk for row in rows]


def batch_of(rows):
    return paying.make_batch(ids(rows), by=None).batch


def settled(row, state, reason=""):
    batch_of([row])
    paying.settle([row.pk], Withdrawal.State(state), by=None, reason=reason)
    row.refresh_from_db()
    return row


def states(rows):
    return [Withdrawal.objects.get(pk=row.pk).state for row in rows]


def in_bulk(client, action, rows, **fields):
    """Sends the confirmation page's form."""
    data = {"action": action, "_selected_action": rows[0].pk, "ids": ",".join(map(str, ids(rows)))}
    return client.post(LIST, data | {"_form_submitted": "True"} | fields, follow=True)


def press(client, url, **fields):
    """Confirms a button's dialog."""
    return client.post(url, {"_form_submitted": "True"} | fields, follow=True)
