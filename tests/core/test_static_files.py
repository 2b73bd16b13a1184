import re

import requests


def test_a_pages_files_have_hashed_names_compression_and_long_lives(site):
    http = requests.Session()
    http.trust_env = False
    files = set(re.findall(r'"(/static/[^"]+\.(?:css|js))"', http.get(site.url).text))
    assert len(files) >= 3
    for path in files:
        headers = http.get(site.url + path).headers
        assert re.search(r"\.[0-9a-f]{12}\.", path)
        assert (headers["Content-Encoding"], "immutable" in headers["Cache-Control"]) == ("gzip", True)
    assert http.get(f"{site.url}/static/site.css").headers["Cache-Control"] == "max-age=600, public"
