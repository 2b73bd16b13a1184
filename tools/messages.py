"""`make messages`: brings the Chinese catalogue up to date and compiles it, with no gettext programs."""

import io
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import django
from babel.messages import Catalog, extract, mofile, pofile
from django.apps import apps
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parent.parent
PO = ROOT / "readingsite/locale/zh_Hans/LC_MESSAGES/django.po"
MO = PO.with_suffix(".mo")
SOURCES = ["readingsite", "articles", "coupons", "redpackets", "templates"]
KEYWORDS = extract.DEFAULT_KEYWORDS | {
    "gettext_noop": None,
    **{
        f"{name}_lazy": extract.DEFAULT_KEYWORDS[name]
        for name in ("gettext", "ngettext", "pgettext", "npgettext")
    },
}
HEADER = """# Simplified Chinese. `make messages` updates and compiles it.
# The translation is model-made: a language model wrote it, and no native speaker has reviewed it."""
DATE = datetime(2026, 1, 1, tzinfo=UTC)  # A real date would change the files on every run.


def source_files(folder: Path, leave_out: str) -> list[Path]:
    files = (path for path in folder.rglob("*") if path.suffix in (".py", ".html", ".txt"))
    return sorted(path for path in files if leave_out not in path.relative_to(folder).parts)


def strings_in(path: Path) -> Iterator[tuple]:
    """(text or singular and plural, comments, context) for each."""
    code = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        # templatize keeps the template's indentation, which Python's tokenizer would refuse.
        code = "\n".join(line.strip() for line in templatize(code).split("\n"))
    for _line, *found in extract.extract("python", io.BytesIO(code.encode()), KEYWORDS, ["Translators:"]):
        yield tuple(found)


def djangos_own() -> set[tuple[str, str | None]]:
    folders = [Path(django.__file__).parent / "conf"]
    folders += [Path(app.path) for app in apps.get_app_configs() if app.name.startswith("django.")]
    files = [file for folder in folders for file in folder.glob("locale/zh_Hans/LC_MESSAGES/django.po")]
    return {key(m.id, m.context) for file in files for m in read(file) if m.string and not m.fuzzy}


def key(text: str | tuple | list, context: str | None) -> tuple[str, str | None]:
    return (text if isinstance(text, str) else text[0], context)


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return pofile.read_po(file)


def extracted() -> Catalog:
    """Every string that needs our Chinese, untranslated."""
    catalog = Catalog("zh_Hans", header_comment=HEADER)
    catalog.project, catalog.version, catalog.fuzzy = "readingsite", "", False
    catalog.creation_date = catalog.revision_date = DATE
    catalog.last_translator = catalog.language_team = catalog.msgid_bugs_address = "readingsite"
    files = [(ROOT, path, False) for name in SOURCES for path in source_files(ROOT / name, "migrations")]
    site_packages = Path(apps.get_app_config("unfold").path).parent
    for app in apps.get_app_configs():
        if app.name.partition(".")[0] == "unfold":
            files += [(site_packages, path, True) for path in source_files(Path(app.path), "contrib")]
    known = djangos_own()
    for base, path, is_unfolds in files:
        for text, comments, context in strings_in(path):
            if not (is_unfolds and key(text, context) in known):
                place = (path.relative_to(base).as_posix(), 0)
                catalog.add(text, locations=[place], auto_comments=comments, context=context)
    return catalog


def compiled(catalog: Catalog) -> bytes:
    output = io.BytesIO()
    mofile.write_mo(output, catalog)
    return output.getvalue()


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "readingsite.settings")
    django.setup()
    catalog, before = extracted(), read(PO) if PO.exists() else Catalog()
    messages = [message for message in catalog if message.id]
    for message in messages:
        old = before.get(key(message.id, message.context)[0], message.context)
        if old and old.pluralizable == message.pluralizable:
            message.string, message.user_comments = old.string, old.user_comments
    with PO.open("wb") as file:
        pofile.write_po(file, catalog, width=0, include_lineno=False)
    MO.write_bytes(compiled(read(PO)))
    empty = sum(not any(message.string or "") for message in messages)
    print(f"{PO.relative_to(ROOT)}: {len(messages)} strings, {empty} to translate.")


if __name__ == "__main__":
    main()
