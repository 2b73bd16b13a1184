"""When one of these fails, run `make messages`, fill in the .po, and run it again."""

import gettext
import io
import re

import pytest
from django.utils import translation

from readingsite.core.outcomes import Outcome
from tools import messages

PLACEHOLDER = re.compile(r"%\(\w+\)[\d.]*[a-z]|%[sd%]|\{\w*(?::[^}]*)?\}|</?\w+")


@pytest.fixture(scope="module")
def catalog():
    return [message for message in messages.read(messages.PO) if message.id]


def last_form(text):
    """Chinese has one form, which stands for the English plural."""
    return text if isinstance(text, str) else text[-1]


def test_the_catalogue_has_just_the_strings_in_use(catalog):
    in_use = {messages.key(m.id, m.context) for m in messages.extracted() if m.id}
    assert {messages.key(m.id, m.context) for m in catalog} == in_use


def test_every_string_is_translated(catalog):
    assert [m.id for m in catalog if m.fuzzy or not last_form(m.string).strip()] == []


def test_translations_keep_their_placeholders_and_tags(catalog):
    def slots(text):
        return sorted(PLACEHOLDER.findall(last_form(text)))

    assert [m.id for m in catalog if last_form(m.string) and slots(m.id) != slots(m.string)] == []


def test_the_compiled_catalogue_is_current():
    def entries(data):
        return {key: text for key, text in gettext.GNUTranslations(io.BytesIO(data))._catalog.items() if key}

    assert entries(messages.MO.read_bytes()) == entries(messages.compiled(messages.read(messages.PO)))


def test_django_loads_the_chinese():
    with translation.override("zh-hans"):
        assert re.search("[一-鿿]", str(Outcome.SOLD_OUT.detail))


def test_strings_are_found_in_every_kind_of_template_tag(tmp_path):
    (tmp_path / "page.html").write_text(
        """    <p title="it's">{% translate "One" %}
  {% translate "Open" context "verb" %} {% include "a.html" with title=_("Two") %}
   {% blocktranslate trimmed count n=3 %}
     {{ n }} share {% plural %} {{ n }} shares{% endblocktranslate %}"""
    )
    assert [(text, context) for text, _, context in messages.strings_in(tmp_path / "page.html")] == [
        ("One", None),
        ("Open", "verb"),
        ("Two", None),
        (("%(n)s share", "%(n)s shares"), None),
    ]
