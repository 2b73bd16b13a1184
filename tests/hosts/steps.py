import time

import jwt
from django.test import Client

from readingsite.hosts import known
from readingsite.hosts.models import Host

ORIGIN = "https://blog.example.com"


def host(origins=(ORIGIN,), name="The blog"):
    made = Host.objects.create(name=name, origins=list(origins))
    known.recent.clear()
    return made


def assertion(host, sub="42", *, secret=None, seconds=300, **claims):
    claims = {"iss": host.public_id, "sub": sub, "exp": int(time.time()) + seconds} | claims
    return jwt.encode({k: v for k, v in claims.items() if v is not None}, secret or host.secret, "HS256")


def sign_in(text, **headers):
    return Client().post("/api/v1/sessions/", {"assertion": text}, "application/json", headers=headers)


def with_token(token):
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})


def app(host, sub="42", **claims):
    """A client that carries a bearer token for one of the host's users."""
    return with_token(sign_in(assertion(host, sub, **claims)).json()["token"])
