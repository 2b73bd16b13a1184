"""Whom a reader is paid to: reading it from what they typed, and binding it to their account.

A payee belongs to one account. An account has one typed payee, and its own WeChat.
"""

import re
import unicodedata
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from readingsite.accounts.models import BARRED, Action, Predecessor, User, name_of
from readingsite.core.db import exact_key, lock_in_order, retry_deadlocks
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.text import fold, tidy
from readingsite.wallet.ledger import lock_wallet
from readingsite.wallet.models import (
    NAME_LENGTH_LIMIT,
    PAYEE_LENGTH_LIMIT,
    YOUR_OWN,
    Payee,
    PayeeKind,
    Withdrawal,
)
from readingsite.wallet.withdrawals import paying

HAS_TWIN = Exists(Payee.objects.filter(key=OuterRef("key")).exclude(pk=OuterRef("pk")))


# Stored keys depend on these patterns, `accounts_in` and `key_of`.
EMAIL = re.compile(r"[a-z0-9][a-z0-9._+-]*@[a-z0-9-]+(?:\.[a-z0-9-]+)+")
BETWEEN_DIGITS = re.compile(r"(?<=[0-9])[-.,()/_·、。 ]+(?=[0-9])")
MOBILE_NUMBER = re.compile(r"(?:(?:00)?86)?(1[0-9]{10})")
MOBILE_OR_CARD = re.compile(r"[0-9]{11,}")
# Words that say how to pay, and not whom.
LABELS = re.compile(
    r"微信(?:支付|钱包|零钱)?号?|支付宝|银行卡?号?|手机号?码?|[账帐][号户]|卡号"
    r"|(?<![a-z0-9_-])(?:wechat(?: ?pay)?|weixin|alipay|zhifubao|zfb|wx|vx|bank)(?![a-z0-9_-])"
)


def accounts_in(name: str) -> list[str]:
    """The addresses, mobile numbers and card numbers in it, or else whatever is not a label."""
    text = re.sub(r" ?([@.]) ?", r"\1", fold(name))
    numbers = MOBILE_OR_CARD.findall(BETWEEN_DIGITS.sub("", EMAIL.sub("@", text)))
    found = EMAIL.findall(text)
    found += [mobile[1] if (mobile := MOBILE_NUMBER.fullmatch(each)) else each for each in numbers]
    if found:
        return list(dict.fromkeys(found))
    rest = LABELS.sub("", text).replace(" ", "").strip(":,;()[]【】/、。")
    digits = re.sub(r"[-.()]", "", rest)
    return [digits if digits.isdecimal() else rest] if any(map(str.isalnum, rest)) else []


def key_of(name: str) -> str:
    """The same for every way of writing one payee."""
    return exact_key(" ".join(accounts_in(name)) or fold(name))


KIND_LABELS = {
    PayeeKind.ALIPAY: re.compile("支付宝|alipay|zhifubao|zfb"),
    PayeeKind.WECHAT: re.compile("微信|wechat|weixin|[wv]x"),
    PayeeKind.BANK: re.compile("银行|卡号|bank"),
}
ANY_EMAIL = re.compile(EMAIL.pattern, re.IGNORECASE | re.ASCII)
# A bank's name counts as a label: the card's number says which bank it is.
ANY_LABEL = re.compile(rf"[\u4e00-\u9fff]{{2,6}}银行卡?号?|{LABELS.pattern}", re.IGNORECASE)
NUMBER = re.compile(r"(?<![\w.-])\+?\d+(?:[-.,()/_·、。 ]+\d+)*(?![\w-])", re.ASCII)
WORD = re.compile(r"[^\s:,;()\[\]/\x80-\U0010ffff]+")
CARD = re.compile(r"[0-9]{8,30}")
MOBILE_DIGITS = 11


class Named(NamedTuple):
    kind: str  # Empty if nothing says.
    account: str
    holder: str = ""


def read_payee(typed: str, kind: str = "") -> Named:
    """`kind` is the one that was chosen apart from the text, if any."""
    kinds, accounts, holder = _parts(typed)
    if len(accounts) != 1:
        raise _invalid(
            _("Give exactly one account to be paid: its number, email address or ID, and nothing else.")
        )
    if len(kinds := kinds | ({kind} - {""})) > 1:
        raise _invalid(_("This names two kinds of account. Give just one."))
    named = Named(next(iter(kinds), ""), accounts[0], holder)
    require_fit(named.kind, named.account)
    return named


def require_fit(kind: str, account: str) -> None:
    if kind == PayeeKind.ALIPAY and not (EMAIL.fullmatch(account) or MOBILE_NUMBER.fullmatch(account)):
        raise _invalid(_("Give the mobile number or email address of your Alipay account."))
    if kind == PayeeKind.BANK and (not CARD.fullmatch(account) or MOBILE_NUMBER.fullmatch(account)):
        raise _invalid(_("Give the number of your bank card."))


def masked(payee: str) -> str:
    """Enough for its owner to recognise."""
    account = next(iter(accounts_in(payee)), "")
    if "@" in account:
        return f"{account[0]}***@{account.partition('@')[2]}"
    return account and f"***{account[len(account) - min(4, len(account) // 2) :]}"


def _parts(typed: str) -> tuple[set[str], list[str], str]:
    text = re.sub(r" ?([@.]) ?", r"\1", tidy(typed))
    accounts = [each.lower() for each in ANY_EMAIL.findall(text)]
    text = ANY_EMAIL.sub(";", text)
    labels = " ".join(ANY_LABEL.findall(text)).lower()
    text = ANY_LABEL.sub(";", text)
    for run in NUMBER.findall(text):
        accounts += _numbers_in(run)
    text = NUMBER.sub(";", text)
    # Any word in Latin letters could be a WeChat ID. A name in Chinese could not.
    accounts += [word for word in WORD.findall(text) if any(map(str.isalnum, word))]
    holder = " ".join(re.findall(r"[^\W\d_]+(?:·[^\W\d_]+)*", WORD.sub(" ", text)))
    kinds = {kind.value for kind, pattern in KIND_LABELS.items() if pattern.search(labels)}
    return kinds, list(dict.fromkeys(accounts)), holder[:NAME_LENGTH_LIMIT]


def _numbers_in(run: str) -> list[str]:
    """Groups of digits are one number, unless one of them is long enough to be a number by itself."""
    groups = re.findall("[0-9]+", run)
    if mobile := MOBILE_NUMBER.fullmatch("".join(groups)):
        return [mobile[1]]
    return groups if max(map(len, groups)) >= MOBILE_DIGITS else ["".join(groups)]


def _invalid(detail: str) -> Refused:
    return Refused(Outcome.INVALID, detail, fields={"payee": [detail]})


def clean_payee(typed: str) -> str:
    """The payee as finance will see it. Case stays, since it matters in a WeChat openid."""
    name = tidy(typed)
    if any(unicodedata.category(character).startswith("C") for character in "".join(typed.split())):
        raise ValidationError(_("The payee holds an invisible character. Type it again by hand."))
    if not any(character.isalnum() for character in name) or len(name) > PAYEE_LENGTH_LIMIT:
        raise ValidationError(_("Give the account to be paid, in at most 128 characters."))
    return name


def clean_real_name(typed: str) -> str:
    """Keyboards give several dots for the one in a name such as 买买提·艾力, and providers know only one."""
    name = re.sub(r" ?[•・‧∙⋅] ?", "·", tidy(typed))
    if name and (len(name) > NAME_LENGTH_LIMIT or not any(map(str.isalpha, name)) or not name.isprintable()):
        raise ValidationError(_("Give the name on the account, in at most 64 characters."))
    return name


def is_fixed(payee: Payee) -> bool:
    to_it = Withdrawal.objects.filter(reader_id=payee.reader_id, payee_key=payee.key)
    return to_it.exclude(state__in=Withdrawal.GIVEN_BACK).exists()


def fixed_payee(reader: User) -> Payee | None:
    """The typed payee that the reader's withdrawals must go to, if there is one yet."""
    payee = Payee.objects.filter(reader=reader, is_wechat=False).first()
    return payee if payee and is_fixed(payee) else None


def named_by(reader: User, typed: str, kind: str) -> Named:
    """A fixed payee that was stored as free text still stands when it is given exactly as it was stored."""
    stored = fixed_payee(reader)
    if stored and tidy(stored.name) == tidy(typed):
        require_fit("" if kind == stored.kind else kind, " ".join(accounts_in(typed)))
        return Named(kind or stored.kind, stored.name)
    return read_payee(typed, kind)


def _is_same(payee: Payee, named: Named) -> bool:
    """A key is not enough: `wxid_13800138000` has the key of that number, and is another account."""
    same_kind = len({payee.kind, named.kind} - {""}) < 2
    return same_kind and fold(named.account) in (fold(payee.name), *accounts_in(payee.name))


def bind(reader: User, named: Named, *, is_wechat: bool = False) -> Named:
    """Returns whom to pay. The caller holds the wallet's lock, and rolls back on a refusal."""
    key = key_of(named.account)
    # Locked, since another account may be taking over a payee that was never paid.
    own = lock_in_order(Payee, Payee.objects.filter(reader=reader).values_list("pk", flat=True))
    current = next((payee for payee in own if payee.is_wechat == is_wechat), None)
    if any(payee.key == key for payee in own if payee != current):  # Their own openid, typed by hand.
        if not any(_is_same(payee, named) for payee in own):
            raise Refused(Outcome.PAYEE_FIXED)
        return named
    if current and current.key == key:
        if is_fixed(current) and not is_wechat:
            if not _is_same(current, named):
                raise Refused(Outcome.PAYEE_FIXED)
            named = named._replace(kind=named.kind or current.kind, account=current.name)
        Payee.objects.filter(pk=current.pk).update(name=named.account, kind=named.kind)
        return named
    if current:
        if is_fixed(current):
            raise Refused(Outcome.PAYEE_FIXED)
        current.delete()
    for other in lock_in_order(Payee, Payee.objects.filter(key=key).values_list("pk", flat=True)):
        # A payee that was never paid may be a slip of the finger. A barred or deleted account's stays taken,
        # except from the account of its owner who has come back.
        is_free = not is_fixed(other) and User.objects.filter(~BARRED, pk__in=[other.reader_id]).exists()
        was_theirs = Predecessor.objects.filter(reader=reader, erased_id__in=[other.reader_id])
        if not is_free and not was_theirs.exists():
            raise Refused(Outcome.PAYEE_TAKEN)
        other.delete()
    try:
        Payee.objects.create(reader=reader, name=named.account, kind=named.kind, key=key, is_wechat=is_wechat)
    except IntegrityError as error:
        raise Refused(Outcome.PAYEE_TAKEN) from error
    return named


@retry_deadlocks
@transaction.atomic
def release(payee: Payee, *, by: User, reason: str) -> None:
    """Frees the account to name another payee, and the payee to be named by another account.

    The account's open withdrawals are put on hold, since they may name the wrong person.
    """
    assert payee.reader_id
    if by and by.pk == payee.reader_id:
        raise Refused(Outcome.FORBIDDEN, YOUR_OWN)
    reader = lock_wallet(payee.reader_id)
    if not Payee.objects.filter(pk=payee.pk).delete()[0]:
        raise Refused(Outcome.WRONG_STATE, _("This payee has already been released."))
    paying.hold_open(Withdrawal.objects.filter(reader=payee.reader_id), Withdrawal.Hold.PAYEE_RELEASED, by=by)
    Action.log(by, Action.Kind.RELEASE_PAYEE, payee, f"{name_of(reader, payee.reader_id)}: {reason}")
