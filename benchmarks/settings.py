"""For the process that drives the load: the product's models, and the baseline's beside them."""

from readingsite.settings import *  # noqa: F403
from readingsite.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "benchmarks.baseline"]
