import re

import pytest

from tests.support import make

INLINE = re.compile(r"<script(?![^>]*\b(?:src=|type=\"application/json))|<style|\s(?:style|on[a-z]+)=[\"']")


@pytest.mark.parametrize("path", ["/", "/articles/one/", "/me/reading/", "/accounts/signup/", "/missing/"])
def test_readers_pages_allow_only_the_sites_own_code(client, reader, path):
    make.article(slug="one", title="One")
    if path.startswith("/me/"):
        client.force_login(reader)
    response = client.get(path)
    policy = response["Content-Security-Policy"]
    assert {"default-src 'self'", "frame-ancestors 'none'", "base-uri 'none'"} <= set(policy.split("; "))
    assert "unsafe" not in policy
    assert not INLINE.search(response.text)


def test_chromium_refuses_a_script_planted_in_a_page_and_the_harness_notices(site, new_page):
    page = new_page()
    page.goto(site.url)
    with page.expect_console_message():
        page.evaluate(
            "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))"
        )
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in new_page.faults.pop()


def test_the_harness_notices_a_script_error(new_page):
    page = new_page()
    with page.context.expect_event("weberror"):
        page.set_content("<script>throw new Error('planted')</script>")
    assert "planted" in new_page.faults.pop()
