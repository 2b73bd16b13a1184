"""What an account's roles add up to."""

from django.utils.translation import gettext_lazy as _

from readingsite.accounts.models import User
from readingsite.accounts.roles import CASHIER, ROLES

MORE_POWER = _("This account can do things that you cannot.")


def admin_permissions(user: User) -> set[str]:
    """Those that are used in the admin, and so need staff status. The counter is outside it."""
    return user.granted_permissions() - set(ROLES[CASHIER])


def lacks_staff_status(user: User) -> bool:
    return not user.is_staff and (user.is_superuser or bool(admin_permissions(user)))


def is_only_a_cashier(user: User) -> bool:
    granted = user.granted_permissions()
    return not user.is_superuser and "coupons.add_redemption" in granted and granted <= set(ROLES[CASHIER])
