import pytest
from django.contrib.auth.models import Group

from coupons.models import Cashier, Shop
from readingsite.accounts.models import User


def cashier_of_a_new_shop(username, **shop):
    account = User.objects.create_user(username, is_staff=True)
    account.groups.add(Group.objects.get(name="cashier"))
    return Cashier.objects.create(account=account, shop=Shop.objects.create(**shop))


@pytest.fixture
def north(db):
    return cashier_of_a_new_shop("north_till", name="North <shop>", address="1 North Road", undo_minutes=10)


@pytest.fixture
def south(db):
    return cashier_of_a_new_shop("south_till", name="South shop")
