"""The arrival call, as a page's script makes it."""

import json


def arrive(client, **body):
    response = client.post("/api/v1/arrivals/", json.dumps(body), content_type="application/json")
    assert response.status_code == 200, response.content
    return response.json()


def offer(client, reward):
    (found,) = arrive(client, rewards=[reward.public_id])["rewards"]
    return found
