"""fakeredis on a loopback port, for a machine with no Redis. private_redis.py runs it as a program.

fakeredis's own TCP server answers clients that never gave the password, and cuts long replies short.
"""

import hmac
import os
import pickle
import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit

import fakeredis
import hiredis
from redis.exceptions import NoScriptError, ResponseError


def encode(reply: object) -> bytes:
    if reply is None:
        return b"$-1\r\n"
    if isinstance(reply, Exception):
        kind = "NOSCRIPT" if isinstance(reply, NoScriptError) else "ERR"
        return f"-{kind} {' '.join(str(reply).split())}\r\n".encode()
    if isinstance(reply, int):
        return b":%d\r\n" % reply
    if isinstance(reply, list | tuple):
        return b"*%d\r\n" % len(reply) + b"".join(map(encode, reply))
    data = reply if isinstance(reply, bytes) else str(reply).encode()
    return b"$%d\r\n%s\r\n" % (len(data), data)


class Client(BaseRequestHandler):
    server: "Server"

    def handle(self) -> None:
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.signed_in = False
        self.connection = fakeredis.FakeRedisConnection(server=self.server.data, protocol=2)
        commands = hiredis.Reader()
        with suppress(OSError, hiredis.ProtocolError):
            while received := self.request.recv(65_536):
                commands.feed(received)
                self.request.sendall(b"".join(map(self.reply, iter(commands.gets, False))))

    def reply(self, command: list[bytes]) -> bytes:
        if command[0].upper() == b"AUTH":
            self.signed_in = hmac.compare_digest(command[-1], self.server.password)
            return b"+OK\r\n" if self.signed_in else b"-WRONGPASS invalid password\r\n"
        if not self.signed_in:
            return b"-NOAUTH Authentication required.\r\n"
        if command[0].upper() == b"SHUTDOWN":
            os.kill(os.getpid(), signal.SIGTERM)
            raise ConnectionAbortedError  # Redis answers it by hanging up.
        with self.server.serving:
            self.connection.send_command(*command)
        try:
            return encode(self.connection.read_response())
        except ResponseError as error:
            return encode(error)


class Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 512

    def __init__(self, url: str) -> None:
        address = urlsplit(url)
        super().__init__(("127.0.0.1", address.port or 0), Client)
        self.password = (address.password or "").encode()
        self.serving = threading.Lock()
        self.data = fakeredis.FakeServer(version=(7, 0))


def main(url: str, folder: Path) -> None:
    # Not a handler: a client's thread may take the signal, and the main one would sleep on.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    server = Server(url)
    redis: Any = fakeredis.FakeRedis(server=server.data)
    saved = folder / "fakeredis.pickle"
    if saved.exists():
        for key, ttl_ms, value in pickle.loads(saved.read_bytes()):
            redis.restore(key, max(ttl_ms, 0), value)
        saved.unlink()  # After a crash, empty is better than stale.
    threading.Thread(target=server.serve_forever, daemon=True).start()
    signal.sigwait([signal.SIGTERM])
    server.serving.acquire()  # For good: a write answered from here on would not be saved.
    keys = [(key, redis.pttl(key), redis.dump(key)) for key in redis.scan_iter(count=10_000)]
    draft = saved.with_suffix(".draft")
    draft.write_bytes(pickle.dumps([key for key in keys if key[2]]))
    draft.replace(saved)


if __name__ == "__main__":
    main(os.environ["REDIS_URL"], Path(sys.argv[1]))
