"""Preview, then confirm. The browser sends the files both times, so no server has to keep them."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpResponseBase, StreamingHttpResponse
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _
from unfold.widgets import UnfoldAdminFileFieldWidget

from articles.importing import files
from articles.importing.posts import BadFile
from articles.importing.saving import ArticleImport
from readingsite.core.admin_tools import Admin
from readingsite.core.limits import UPLOAD_BYTES, too_large

MOST_FILES = 100  # Django refuses a form with more.


def upload_page(admin: Admin, request: Any) -> HttpResponseBase:
    if not request.user.has_perms(["articles.add_article", "articles.change_article"]):
        raise PermissionDenied
    if request.method != "POST":
        limits = {"most_bytes": UPLOAD_BYTES, "most_files": MOST_FILES, "too_large": too_large("20 MiB")}
        chooser = UnfoldAdminFileFieldWidget().render("files", None, {"id": "files", "multiple": True})
        page = {"title": _("Import articles"), "files_input": chooser}
        return admin.page(request, "admin/articles/import.html", **page, **limits)
    uploads = [(file.name, file.read()) for file in request.FILES.getlist("files")]
    lines = _work(request, uploads, request.LANGUAGE_CODE)
    return StreamingHttpResponse(
        (f"{json.dumps(line)}\n" for line in lines),
        content_type="application/x-ndjson",
        headers={"X-Accel-Buffering": "no"},  # Or nginx would hold the progress back.
    )


def _work(request: Any, uploads: list[files.File], language: str) -> Iterator[dict[str, Any]]:
    """Tells the progress, and last the result. It imports only what a preview has shown."""
    pattern, overwrite = request.POST.get("pattern", "").strip(), "overwrite" in request.POST
    shown = [pattern, overwrite, [(name, hashlib.sha256(data).hexdigest()) for name, data in uploads]]
    digest = hashlib.sha256(repr(shown).encode()).hexdigest()
    with translation.override(language):
        try:
            if not uploads:
                raise BadFile(_("Choose a file."))
            contents = files.read(uploads, pattern=pattern)
        except BadFile as error:
            context: dict[str, Any] = {"error": error}
        else:
            run = ArticleImport(contents, dry_run=request.POST.get("confirm") != digest, overwrite=overwrite)
            for _step in run.steps():
                yield {"done": run.counts.total(), "total": len(run.posts)}
            context = {"run": run, "notes": list(run.notes.items()), "digest": digest}
        yield {"html": render_to_string("admin/articles/import_result.html", context)}
