"""Names are resolved by a fake, and only this test's own receivers are connected to."""

import socket
import ssl
import subprocess
from contextlib import suppress
from unittest.mock import Mock

import pytest
from django.core.exceptions import ValidationError

from readingsite.demo.receiver import serving
from readingsite.events import addresses, posting
from readingsite.events.models import Delivery, new_secret
from tests.events.steps import send, wins
from tests.events.test_sending import replying
from tests.support import services

PRIVATE = "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 :: ::1 fe80::1"
PRIVATE += " fd00::1 fec0::1 ::ffff:10.0.0.1 ::10.0.0.1 2002:a00:1:: 64:ff9b::a00:1"


def found(*texts):
    return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (text, 0)) for text in texts]


@pytest.mark.parametrize("address", PRIVATE.split())
def test_a_name_with_any_private_address_is_refused(monkeypatch, settings, address):
    public = ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]
    monkeypatch.setattr(
        socket, "getaddrinfo", Mock(side_effect=[found(*public), *[found(*public, address)] * 2])
    )
    assert addresses.resolve("receiver.invalid") == public
    with pytest.raises(addresses.PrivateAddress):
        addresses.resolve("receiver.invalid")
    settings.WEBHOOK_ALLOW_PRIVATE = True
    assert address in addresses.resolve("receiver.invalid")
    monkeypatch.undo()


@pytest.mark.parametrize(
    "host", ["127.0.0.1:9", "localhost", "a.LOCALHOST.", "[::1]", "2130706433", "0x7f.1"]
)
def test_an_address_that_is_plainly_private_cannot_be_saved(settings, host):
    with pytest.raises(ValidationError, match="WEBHOOK_ALLOW_PRIVATE"):
        addresses.validate_url(f"http://{host}/")
    settings.WEBHOOK_ALLOW_PRIVATE = True
    addresses.validate_url(f"http://{host}/")


@pytest.mark.parametrize(
    "url",
    [
        "a.invalid",
        "ftp://a.invalid",
        "http://",
        "http://a:99999",
        "http://a/ b",
        "http://a/\r\nb",
        "http://u:p@a",
    ],
)
def test_a_malformed_address_cannot_be_saved(url):
    with pytest.raises(ValidationError):
        addresses.validate_url(url)


def test_the_setting_is_obeyed_at_every_sending(listen, settings):
    listener = listen()
    settings.WEBHOOK_ALLOW_PRIVATE = False
    wins(1)
    send()
    assert listener.got == []
    assert "127.0.0.1 is not public" in Delivery.objects.get().answer


def test_a_name_is_looked_up_once_and_its_certificate_is_checked(monkeypatch, settings, tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    command = [
        services.program("openssl"),
        "req",
        "-x509",
        "-newkey",
        "ed25519",
        "-nodes",
        "-subj",
        "/CN=test",
    ]
    command += ["-addext", "subjectAltName=DNS:right.invalid", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setattr(posting, "_tls", lambda: ssl.create_default_context(cafile=certificate))
    real, asked = socket.getaddrinfo, []
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *a, **k: asked.append(host) or real("127.0.0.1", *a, **k)
    )

    class Handler(replying(b"HTTP/1.0 200 OK\r\n\r\n")):
        def __init__(self, link, *rest):
            with suppress(OSError), tls.wrap_socket(link, server_side=True) as secured:
                super().__init__(secured, *rest)

    def post(name):
        asked.clear()
        url = f"https://{name}:{server.server_port}/"
        return posting.post_all(url, [new_secret()], [posting.Message("a", b"{}")])[0].words

    with serving(Handler) as server:
        assert post("right.invalid").startswith("PrivateAddress")
        settings.WEBHOOK_ALLOW_PRIVATE = True
        assert post("wrong.invalid").startswith("SSLCertVerificationError")
        assert post("right.invalid") == "HTTP 200"
    assert asked == ["right.invalid", "127.0.0.1"]
    assert [headers["Host"] for _, headers, _ in Handler.requests] == [f"right.invalid:{server.server_port}"]
