"""Who is calling: a reader by a session, a token or a host's assertion, or else a visitor."""

from contextlib import suppress
from functools import cached_property

from django.conf import settings
from django.contrib import auth
from django.core.cache import caches
from django.http import HttpRequest, HttpResponse, parse_cookie
from django.utils.translation import gettext_lazy as _
from rest_framework.authentication import CSRFCheck
from rest_framework.exceptions import PermissionDenied

from articles.reading import visitors
from articles.reading.sign_in_merge import merge_readings
from readingsite.accounts import sessions
from readingsite.accounts.api_tokens import account_of, api_token, bearer_key
from readingsite.accounts.models import User
from readingsite.core.channels import channel_of
from readingsite.core.db import exact_key
from readingsite.core.limits import client_address
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.plain_sql import partial_row
from readingsite.core.redis import RedisDown
from readingsite.crowd import reader_cookie, sql
from readingsite.crowd.base import Environ
from readingsite.hosts import assertions, known, tokens
from readingsite.hosts.assertions import vouched_reader
from readingsite.hosts.models import Host
from readingsite.rewards.sql import Account

AS_A_VISITOR = _("The page counts a visitor until the tag's data-assertion is set to a new assertion.")
OTHER_HOSTS = _("The assertion's iss is another host's id. Use the id that is in the tag's data-host.")
PASSING = (Outcome.UNAVAILABLE, Outcome.TOO_MANY)

# One for all calls: DRF makes one for each, which takes as long as the check.
_csrf = CSRFCheck(lambda request: HttpResponse())


def _bearer_in_cache(key: str | None) -> str:
    return f"bearer:{key}"


def likely_reader(environ: Environ) -> int | None:
    """By their cookie or a known bearer token, with no SQL. It is good only for refusing them."""
    if "HTTP_AUTHORIZATION" in environ:
        key = bearer_key(environ)
        return caches["sessions"].get(_bearer_in_cache(key)) if key else None
    return reader_cookie.reader_in(parse_cookie(environ.get("HTTP_COOKIE", "")))


class Caller:
    """Until `is_proved`, `reader_id` is only a claim, which costs no SQL.

    A view reads the account's row and `session_join` along with whatever else it needs, and shows them to
    `holds` or `verify` before it gives the reader anything.
    """

    reader_id: int | None = None
    is_proved = False
    host: Host | None = None
    bearer_key: str | None = None
    api_token: str | None = None
    # Whom the reader's cookie names. Their session has then not been read.
    named: int | None = None

    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        # Tokens for the script on a host's page to keep. They go back to it even with a refusal.
        self.to_keep: dict[str, str] = {}

    @cached_property
    def visitor(self) -> int | None:
        return visitors.visitor_of(self.request)

    @property
    def keeps_cookies(self) -> bool:
        return not self.bearer_key

    @property
    def session_join(self) -> str:
        return sessions.join(self.request.COOKIES[settings.SESSION_COOKIE_NAME]) if self.named else ""

    def origin(self) -> tuple[str, str | None]:
        """The channel that they came by, and their network address."""
        return channel_of(self.request), client_address(self.request)

    def identify(self, *, from_cache: bool = False) -> None:
        """By a token, or else by the session. `from_cache` leaves a token unproved, if it is known."""
        if "HTTP_AUTHORIZATION" in self.request.META:
            self.bearer_key = bearer_key(self.request.META)
            self.api_token = None if self.bearer_key else api_token(self.request)
        if not (self.bearer_key or self.api_token):
            self.named = reader_cookie.reader_in(self.request.COOKIES)
            claimed = self.named or self.request.session.get(auth.SESSION_KEY)
            self.reader_id = claimed and int(claimed)
        elif not from_cache:
            self._check_token()
        else:
            key = (
                f"token:{exact_key(self.api_token)}" if self.api_token else _bearer_in_cache(self.bearer_key)
            )
            self.reader_id = caches["sessions"].get(key)
            if not self.reader_id:
                self._check_token()
                caches["sessions"].set(key, self.reader_id)

    def identify_on_host(self, host: str, *, assertion: str, visitor_token: str) -> None:
        """By an assertion or a bearer token. Cookies count for nothing on another site's page."""
        self.host = known.calling_host(self.request, host)
        self.visitor, self.bearer_key = visitors.in_token(visitor_token), bearer_key(self.request.META)
        try:
            if assertion:
                self._check_assertion(assertion)
            elif self.bearer_key:
                self._check_token()
        except Refused as refusal:
            if refusal.outcome not in PASSING:
                refusal.extra |= {"cure": AS_A_VISITOR, "as_visitor": True}
            raise
        if self.reader_id and self.visitor:
            with suppress(RedisDown):  # The script keeps the token, and the next arrival tries again.
                merge_readings(visitor=self.visitor, reader_id=self.reader_id)
                self.to_keep["visitor"] = ""

    def holds(self, account: User, stored_session: str | None) -> bool:
        """Whether the claim is good: a session ends with a new password, or when its account is disabled."""
        if self.is_proved:
            return True
        session = sessions.opened(stored_session) if self.named else self.request.session
        is_theirs = session.get(auth.SESSION_KEY) == str(account.pk)
        return is_theirs and account.is_signed_in_with(session.get(auth.HASH_SESSION_KEY, ""))

    def verify(self, account: Account | None) -> Account:
        """For a step that changes something. Refuses unless the caller holds the account and meant it."""
        if not (self.bearer_key or self.api_token):
            # Only now: a refusal changes nothing, so a forged request gains nothing from one.
            if reason := _csrf.process_view(self.request, None, (), {}):  # type: ignore[arg-type]
                raise PermissionDenied(f"CSRF Failed: {reason}")
        elif not self.is_proved:
            self._check_token()
        if not (account and account.id == self.reader_id):
            raise Refused(Outcome.SIGN_IN)
        if not self.holds(partial_row(User, **account._asdict()), account.session):
            raise Refused(Outcome.SIGN_IN)
        return account

    def _check_token(self) -> None:
        self.reader_id = (
            account_of(self.api_token).pk if self.api_token else sql.bearer_of(str(self.bearer_key))
        )
        self.is_proved = True

    def _check_assertion(self, signed: str) -> None:
        assertion = assertions.verify(signed)
        if assertion.host != self.host:
            raise Refused(Outcome.BAD_ASSERTION, OTHER_HOSTS, reason="other_host")
        reader = vouched_reader(self.request, assertion)
        self.to_keep["bearer"] = tokens.issue(reader, host=self.host)[0]
        self.reader_id, self.is_proved = reader.pk, True
