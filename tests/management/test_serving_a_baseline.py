from benchmarks.contenders import BASELINE
from tools.http_client import Client


def test_serve_runs_the_benchmarks_baseline_which_has_few_of_our_apps_and_none_of_our_routes(new_site):
    site = new_site({"DJANGO_SETTINGS_MODULE": BASELINE})
    assert Client(site.port).post("beat/").json()["detail"].startswith("Authentication credentials")
