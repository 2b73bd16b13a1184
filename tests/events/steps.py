from tests.support import make
from tests.support.reading import run


def send():
    return run("send_webhooks")


def wins(count):
    packet = make.packet(100 * count, count)
    return [make.win(packet, reader) for reader in make.readers(count)]


def page(client, **query):
    return client.get("/api/v1/events/", query).json()
