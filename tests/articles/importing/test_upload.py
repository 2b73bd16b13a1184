import json
import re

from django.core.files.uploadedfile import SimpleUploadedFile

from articles.models import Article
from tests.articles.importing.steps import export, post, zipped
from tests.support.browser import sign_in

URL = "/admin/articles/article/import/"
NOTE = b"---\ntitle: <img src=x>\n---\n{% tag %}"


def send(client, files, **fields):
    uploads = [SimpleUploadedFile(name, content) for name, content in files.items()]
    answer = client.post(URL, {"files": uploads, **fields})
    *progress, result = map(json.loads, b"".join(answer.streaming_content).splitlines())
    return progress, result["html"]


def test_only_what_was_previewed_is_imported(client, editor):
    client.force_login(editor)
    files = {"a.md": NOTE, "more.zip": zipped({f"{number}.md": NOTE for number in range(24)})}
    progress, preview = send(client, files)
    assert progress == [{"done": 20, "total": 25}, {"done": 25, "total": 25}]
    assert "&lt;img src=x&gt;" in preview and "<img" not in preview
    confirm = re.search(r'name="confirm" value="(\w+)"', preview)[1]
    send(client, files | {"a.md": NOTE + b"!"}, confirm=confirm)
    send(client, files, confirm=confirm, overwrite="on")
    assert not Article.objects.exists()
    for _ in range(2):
        assert "complete" in send(client, files, confirm=confirm)[1]
        assert Article.objects.count() == 25


def test_a_bad_file_among_good_ones_is_named_in_the_editors_language(client, editor):
    client.force_login(editor)
    client.cookies["django_language"] = "zh-hans"
    result = send(client, {"a.md": NOTE, "b.xml": b"<rss>"})[1]
    assert "b.xml: " in result and "damaged" not in result and "confirm" not in result


def test_an_editor_previews_and_imports_in_the_browser(site, page, editor):
    sign_in(page, editor, site.url)
    page.goto(f"{site.url}/admin/articles/article/")
    page.get_by_role("link", name="Import articles").click()
    file = {"name": "blog.xml", "mimeType": "text/xml", "buffer": export(post()).encode()}
    page.wait_for_url("**/import/")
    page.set_input_files("#files", file)
    page.get_by_role("button", name="Import these articles").click()
    page.get_by_text("The import is complete.").wait_for()
    assert page.locator("#files").get_attribute("multiple") is not None
    assert Article.objects.published().get().title == "Tea"
