from tests.hosts import steps
from tests.support import make

def test_smoke(db):
    h = steps.host(); app = steps.app(h); p = make.packet()
    assert app.get("/api/v1/me/wallet/").status_code == 200
    assert app.post(f"/api/v1/red-packets/{p.public_id}/grab/").status_code == 201
    assert app.post("/api/v1/arrivals/", {}, "application/json").json()["reader"]
    assert app.options("/api/v1/arrivals/", headers={"Origin": steps.ORIGIN}).status_code == 204
