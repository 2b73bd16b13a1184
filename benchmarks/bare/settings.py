from readingsite.settings import *  # noqa: F403

WSGI_APPLICATION = "benchmarks.bare.wsgi.application"
