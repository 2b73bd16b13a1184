"""For the processes under test: the product's settings, and one app that applies `pace` and `guards`."""

from readingsite.settings import *  # noqa: F403
from readingsite.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "chaos"]
