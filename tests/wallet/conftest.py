import pytest
from django.test import Client


@pytest.fixture
def desk(finance):
    """A client signed in as finance."""
    client = Client()
    client.force_login(finance)
    return client
