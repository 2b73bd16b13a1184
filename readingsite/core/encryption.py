"""Secrets that the site must read back are encrypted under SECRET_KEY, which no dump holds."""

import base64
import hashlib
import logging
import secrets
from contextlib import suppress
from functools import lru_cache
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.apps import apps
from django.conf import settings
from django.db import models
from django.db.models.functions import Cast
from django.utils.crypto import salted_hmac

logger = logging.getLogger(__name__)

COLUMNS = "stored secrets"
# Then a nonce and the sealed text, in base64. AES-GCM opens a crowd's sessions ten times as fast as Fernet.
PREFIX, NONCE_BYTES = "aes-gcm:", 12


@lru_cache(maxsize=16)
def _cipher(purpose: str, key: str) -> AESGCM:
    return AESGCM(salted_hmac(purpose, "", key, algorithm="sha256").digest())


def encrypt(text: str, purpose: str) -> str:
    nonce = secrets.token_bytes(NONCE_BYTES)
    sealed = _cipher(purpose, settings.SECRET_KEY).encrypt(nonce, text.encode(), None)
    return PREFIX + base64.b64encode(nonce + sealed).decode()


def decrypt(stored: str, purpose: str) -> str | None:
    """None unless SECRET_KEY or one of its fallbacks encrypted it for this purpose."""
    for key in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS):
        with suppress(InvalidTag, InvalidToken, ValueError):
            if not stored.startswith(PREFIX):  # As 0.2.0 stored second factors.
                derived = salted_hmac(purpose, "", key, algorithm="sha256").digest()
                return Fernet(base64.urlsafe_b64encode(derived)).decrypt(stored).decode()
            raw = base64.b64decode(stored.removeprefix(PREFIX))
            return _cipher(purpose, key).decrypt(raw[:NONCE_BYTES], raw[NONCE_BYTES:], None).decode()
    return None


@lru_cache(maxsize=16)
def _signing_key(purpose: str, key: str) -> bytes:
    return hashlib.sha256(f"readingsite.{purpose}:{key}".encode()).digest()


def signature(text: str, purpose: str) -> str:
    """For a crowd's calls: keyed BLAKE2 is several times quicker than django.core.signing."""
    key = _signing_key(purpose, settings.SECRET_KEY)
    return hashlib.blake2b(text.encode(), key=key, digest_size=16).hexdigest()


class LostSecret(str):
    """Stands for a secret stored under another key. It is random, so it matches nothing."""

    stored: str


@lru_cache(maxsize=256)  # One line in the log, and not one for each read.
def _lost(stored: str, field: str) -> LostSecret:
    logger.error("%s was stored under another SECRET_KEY. Replace it, or set SECRET_KEY_FALLBACKS.", field)
    lost = LostSecret(secrets.token_hex(32))
    lost.stored = stored
    return lost


class EncryptedField(models.TextField):
    """Plain text in Python. It cannot be searched."""

    def from_db_value(self, stored: str | None, *context: object) -> str | None:
        return stored and (decrypt(stored, COLUMNS) or _lost(stored, str(self)))

    def get_prep_value(self, value: Any) -> Any:
        if isinstance(value, LostSecret):  # Saving its row must not lose what the right key could still read.
            return value.stored
        return value and encrypt(value, COLUMNS)


def encrypt_column(model: type[models.Model], column: str) -> None:
    """Puts what is in clear, or under a fallback, under SECRET_KEY. It is safe to repeat."""
    rows = model._base_manager
    for pk, stored in rows.values_list("pk", Cast(column, models.TextField())):
        if text := decrypt(stored, COLUMNS) if stored.startswith(PREFIX) else stored:
            rows.filter(pk=pk).update(**{column: text})


def encrypt_columns_again(**signal: object) -> None:
    """After each migrate, so that a fallback can then be dropped."""
    for model in apps.get_models() if settings.SECRET_KEY_FALLBACKS else ():
        for field in model._meta.local_fields:
            if isinstance(field, EncryptedField):
                encrypt_column(model, field.name)
