"""An assertion is a host's word for one of its users: a JWT, signed with the host's secret."""

import re
import secrets
import time
from typing import Any, NamedTuple

import jwt
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.models import User
from readingsite.accounts.sign_in import joining
from readingsite.accounts.sign_in.wechat import NICKNAME_LENGTH
from readingsite.core.db import exact_key, retry_deadlocks
from readingsite.core.outcomes import Outcome, Refused
from readingsite.hosts.known import note_heard
from readingsite.hosts.models import SUBJECT_LENGTH, Host, HostUser

MOST_CHARACTERS = 4096
# Ten minutes, and a little for a host whose clock is fast.
MOST_SECONDS_AHEAD = 600 + 30
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
NOT_CHECKED: Any = dict.fromkeys(["verify_iat", "verify_aud", "verify_sub", "verify_jti"], False)
# By `reason`.
CURES = {
    "malformed": _("This assertion is not a JWT. Make one with HS256 and the claims iss, sub and exp."),
    "unknown_host": _(
        "The assertion's iss is not the id of a host that is turned on. Copy it from the admin."
    ),
    "forged": _("The assertion's signature is wrong. Sign it with HS256 and the host's present secret."),
    "expired": _(
        "The assertion has expired. Make a new one for each visit, keep it out of page caches, "
        "and check the host's clock."
    ),
    "bad_times": _(
        "Give the assertion an exp in Unix seconds, at most 10 minutes ahead, and no nbf in the future."
    ),
    "bad_subject": _("Give the assertion a sub: the user's id on the host, as text of 1 to 255 characters."),
    "no_jti": _("A sign-in link's assertion needs a jti: a random text that is new for each link."),
    "used": _("This sign-in link has been used. Go back and ask for a new one."),
}


class Assertion(NamedTuple):
    host: Host
    subject: str
    name: str
    jti: str


def refusal(reason: str) -> Refused:
    return Refused(Outcome.BAD_ASSERTION, CURES[reason], reason=reason)


def verify(text: str) -> Assertion:
    """The host is read afresh, so an old secret stops working at once."""
    text = text.strip()
    host = _issuer(text)
    try:
        claims = jwt.decode(text, host.secret, ["HS256"], {"require": ["exp"], **NOT_CHECKED})
    except jwt.ExpiredSignatureError:
        raise refusal("expired") from None
    except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
        raise refusal("forged") from None
    except (jwt.InvalidTokenError, TypeError, OverflowError):
        raise refusal("bad_times") from None
    if int(claims["exp"]) > time.time() + MOST_SECONDS_AHEAD:
        raise refusal("bad_times")
    subject = _text(claims.get("sub"))
    if not subject.strip() or subject != claims["sub"] or len(subject) > SUBJECT_LENGTH:
        raise refusal("bad_subject")
    return Assertion(host, subject, _text(claims.get("name")).strip(), _text(claims.get("jti")))


def _issuer(text: str) -> Host:
    if len(text) > MOST_CHARACTERS or not text.isascii():
        raise refusal("malformed")
    try:
        issuer = _text(jwt.decode(text, options={"verify_signature": False}).get("iss"))
    except (jwt.InvalidTokenError, RecursionError):
        raise refusal("malformed") from None
    host = Host.objects.filter(public_id=issuer, is_active=True).first()
    if host is None or host.public_id != issuer:  # MySQL would match it in any case.
        raise refusal("unknown_host")
    return host


def _text(claim: object) -> str:
    return UNSTORABLE.sub("", claim) if isinstance(claim, str) else ""


def vouched_reader(request: HttpRequest, assertion: Assertion) -> User:
    note_heard(assertion.host)
    key, nickname = exact_key(assertion.subject), assertion.name[:NICKNAME_LENGTH]
    linked = User.objects.filter(host_user__host=assertion.host, host_user__subject_key=key)
    try:
        reader = linked.first() or _sign_up(request, assertion, key, nickname)
    except IntegrityError:  # Another tab was first.
        reader = linked.first() or _sign_up(request, assertion, key, nickname)
    if nickname and nickname != reader.nickname:
        reader.nickname = nickname
        User.objects.filter(pk=reader.pk).update(nickname=nickname)  # It may just have been erased.
    return reader


@retry_deadlocks
@transaction.atomic
def _sign_up(request: HttpRequest, assertion: Assertion, key: str, nickname: str) -> User:
    # The host's id for the user is not for other eyes, and its name for them is not unique.
    reader = User(username=f"u{secrets.token_hex(6)}", nickname=nickname, is_verified=True)
    reader = joining.join(request, reader, "host", joining.by_host(assertion.host.pk, key))
    HostUser.objects.create(host=assertion.host, subject=assertion.subject, subject_key=key, reader=reader)
    return reader
