"""A caller over real HTTP."""

import itertools

import requests
from django.test import Client

from tools.servers import wait_until

CSRF = "c" * 32


class Caller:
    """One person's session, sent to each of the sites in turn, as a load balancer would."""

    def __init__(self, sites, user=None):
        self.urls = itertools.cycle([site.url for site in sites])
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.cookies["csrftoken"] = self.http.headers["X-CSRFToken"] = CSRF
        self.refusals = 0
        if user:
            client = Client()
            client.force_login(user)
            self.http.cookies["sessionid"] = client.cookies["sessionid"].value

    def get(self, path, **options):
        return self.http.get(next(self.urls) + path, timeout=60, **options)

    def post(self, route, **body):
        return self.http.post(f"{next(self.urls)}/api/v1/{route}", json=body, timeout=60)

    def insist(self, route, **body):
        """Posts until the answer is not `unavailable`, and returns its JSON."""

        def answer():
            response = self.post(route, **body)
            assert response.status_code != 500
            self.refusals += response.status_code == 503
            return response.status_code != 503 and response.json()

        return wait_until(answer, f"an answer from {route}")
