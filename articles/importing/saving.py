"""Decides what each post does to its article, and saves in short transactions that readers never wait for."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from datetime import UTC, datetime
from itertools import count
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import IntegrityError, transaction
from django.db.models import ManyToOneRel, Q
from django.forms.models import model_to_dict
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _

from articles.importing.markup import body_of
from articles.importing.models import ImportedPost, UnfinishedImport
from articles.importing.posts import MOST_TEXT, Contents, Post
from articles.models import Article, ArticleQuerySet, FormerSlug, SearchEntry
from readingsite.core.db import exact_key, retry_deadlocks

TEXTS = ("title", "summary", "body")
is_address = URLValidator(schemes=["http", "https"])


def values_of(post: Post) -> tuple[dict[str, Any], list[str]]:
    """The article's fields, within their limits, and notes. There are no fields if it cannot be one."""
    if len(post.text) > MOST_TEXT:
        return {}, [_("Skipped: it is too long.")]
    try:
        body, lost = body_of(post)
    except ValidationError as error:
        return {}, [_("Skipped: %(cause)s") % {"cause": error.message}]
    if not body:
        return {}, [*lost, _("Skipped: it has no text.")]
    notes = post.notes + lost
    title = post.title or _("Untitled")
    if len(title) > 200 or len(post.summary) > 300:
        notes.append(_("Its title or summary is shortened, to 200 or 300 characters."))
    values: dict[str, Any] = {"title": _cut(title, 200), "summary": _cut(post.summary, 300), "body": body}
    if post.published_at:
        values["published_at"] = post.published_at
    if post.address:
        try:
            is_address(post.address if len(post.address) <= 1000 else "")
            values["original_url"] = post.address
        except ValidationError:
            notes.append(_("Its address is not a full web address, so it is not kept."))
    return values, notes


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _hash(value: object) -> str:
    """The admin's form changes line endings and drops microseconds, which is no edit."""
    if isinstance(value, datetime):
        value = value.astimezone(UTC).isoformat(timespec="seconds")
    return exact_key(str(value or "").replace("\r\n", "\n"))[:16]


def likeness(values: dict[str, Any], record: ImportedPost) -> set[str]:
    """The fields that are as the record's post gave them."""
    return {name for name, value in values.items() if value and _hash(value) == record.given.get(name)}


def reason_to_skip(post: Post, values: dict[str, Any], record: ImportedPost) -> str:
    if record.article_id is None:
        return _("Skipped: its article was deleted here.")
    if post.modified_at and record.modified_at and post.modified_at < record.modified_at:
        return _("Skipped: a newer version was imported before.")
    if post.is_excerpt and record.was_whole:
        return _("Skipped: the whole text was imported before, and this is a summary.")
    # Only its name tells one Markdown file from another.
    differs = not likeness(values, record) & {"title", "body", "published_at"}
    if post.markup == "markdown" and post.public and record.was_public and differs:
        return _("Skipped: a different post with this slug or file name was imported before.")
    return ""


def merge(
    post: Post, values: dict[str, Any], article: Article, record: ImportedPost, *, overwrite: bool
) -> tuple[list[str], bool]:
    """Changes the article and the record. A field that was edited here stays.

    Returns notes, and whether only imports have ever saved the article.
    """
    notes, is_blank = [], not article.body and (article.pk is None or bool(article.found_by))
    is_untouched = is_blank or record.untouched_at == article.updated_at
    if is_blank and article.found_by:  # The script tag met the page first, and made a stand-in for it.
        article.external_url, article.found_by, article.listed = "", "", True
        is_untouched = article.status == Article.Status.PUBLISHED

    if not post.public:
        if article.status == Article.Status.PUBLISHED and (record.was_public or is_blank):
            article.status = Article.Status.DRAFT
            notes.append(_("It is no longer public in the file, so it is a draft again."))
        elif article.status == Article.Status.PUBLISHED:
            return [_("It is published here and private in the file, so its text is not updated.")], False
    elif article.status == Article.Status.DRAFT:
        if is_untouched and (article.pk is None or not record.was_public):
            article.status = Article.Status.PUBLISHED
        else:
            notes.append(_("It is public in the file, but stays a draft, as it was left here."))

    for name, value in values.items():
        here, given = _hash(getattr(article, name)), record.given.get(name, _hash(""))
        # Overwriting leaves the time alone, since an editor may have put the article off.
        is_ours = overwrite if name in TEXTS else is_untouched
        if is_blank or is_ours or here in (given, _hash(value)):
            if here != _hash(value):
                setattr(article, name, value)
            record.given[name] = _hash(value)
        elif given != _hash(value):
            label = Article._meta.get_field(name).verbose_name  # type: ignore[union-attr]
            notes.append(_("Its %(field)s was edited here, so the file's is not taken.") % {"field": label})

    record.was_public, record.was_whole = post.public, not post.is_excerpt
    record.modified_at = post.modified_at or record.modified_at
    return notes, is_untouched


BATCH = 20


class Result(NamedTuple):
    kind: str
    notes: list[str]
    goes_public: bool = False
    scheduled_at: datetime | None = None


class ArticleImport:
    """One run. Its figures and notes are complete when `steps` ends."""

    def __init__(self, contents: Contents, *, name: str, dry_run: bool, overwrite: bool = False) -> None:
        self.posts, self.left_out = contents.posts, dict(+contents.left_out)
        self.name, self.dry_run, self.overwrite = name, dry_run, overwrite
        self.counts: Counter[str] = Counter()
        # Each sentence, with the titles that it is true of.
        self.notes: dict[str, list[str]] = defaultdict(list)
        # The posts that readers could not see before, each with the time from which they will.
        self.going_public: list[tuple[str, datetime | None]] = []
        self.keys = {exact_key(post.identity) for post in self.posts}
        self.load_slugs()

    def load_slugs(self) -> None:
        self.slugs = {
            slug.lower()
            for model in (Article, FormerSlug)
            for slug in model.objects.values_list("slug", flat=True)
        }

    def figures(self) -> list[tuple[str, int]]:
        labels = {
            "public": _("New, published"),
            "scheduled": _("New, scheduled"),
            "draft": _("New, as drafts"),
            "updated": _("Updated"),
            "same": _("Unchanged"),
            "skipped": _("Skipped"),
        }
        return [(label, self.counts[name]) for name, label in labels.items()]

    def steps(self) -> Iterator[int]:
        """Does the work, and yields how many posts each step took."""
        key = exact_key("".join(sorted(self.keys)))
        for start in range(0, len(self.posts), BATCH):
            self.note_progress(key)
            batch = [(post, *values_of(post)) for post in self.posts[start : start + BATCH]]
            try:
                results = self.save(batch)
            except IntegrityError:  # Another import or an editor has just taken a post or a slug.
                self.load_slugs()
                results = self.save(batch)
            for (post, _values, notes), result in zip(batch, results, strict=True):
                self.counts[result.kind] += 1
                title = post.title[:200] or post.slug or _("Untitled")
                for note in notes + result.notes:
                    self.notes[note].append(title)
                if result.goes_public:
                    self.going_public.append((title, result.scheduled_at))
            yield len(batch)
        if not self.dry_run and len(self.posts) > BATCH:
            too_old = timezone.now() - UnfinishedImport.SHOWN_FOR
            UnfinishedImport.objects.filter(
                Q(key=key) | Q(name=self.name) | Q(updated_at__lt=too_old)
            ).delete()

    @retry_deadlocks
    def note_progress(self, key: str) -> None:
        if not self.dry_run and len(self.posts) > BATCH:  # One batch is saved whole or not at all.
            state = {"name": self.name[:200], "done": self.counts.total(), "total": len(self.posts)}
            UnfinishedImport.objects.update_or_create(
                key=key, defaults=state | {"updated_at": timezone.now()}
            )

    @retry_deadlocks
    def save(self, batch: list[tuple[Post, dict[str, Any], list[str]]]) -> list[Result]:
        with nullcontext() if self.dry_run else transaction.atomic():
            return [
                self.save_one(post, values) if values else Result("skipped", [])
                for post, values, _notes in batch
            ]

    def articles(self) -> ArticleQuerySet:
        return Article.objects.all() if self.dry_run else Article.objects.select_for_update()

    def find(self, post: Post, values: dict[str, Any]) -> tuple[Article | None, ImportedPost]:
        """By the post's identity, or its address, or as an article that somebody retyped."""
        articles, key = self.articles(), exact_key(post.identity)
        record = ImportedPost.objects.filter(key=key).first()
        if post.is_from_feed:
            alike = likeness(values, record) & {"title", "body", "original_url"} if record else None
            own_key = exact_key(post.own_identity())
            own = None if alike else ImportedPost.objects.filter(key=own_key).first()
            # The feed has given an older entry's id to this one.
            if own or (record and not alike and "original_url" in values):
                key, record = own_key, own
        if record := record or self.former_record(post, values):
            article = articles.filter(pk=record.article_id).first() if record.article_id else None
            # Another import may have held the article's lock meanwhile.
            record = ImportedPost.objects.filter(pk=record.pk).first() or record
            return article, record
        if article := articles.at_address(values.get("original_url", "")):
            record = ImportedPost.objects.filter(article=article).first() or ImportedPost(key=key)
            # Unless it belongs to another post of this file, which has given up the address.
            if record.pk is None or record.key not in self.keys:
                return article, record
        article = articles.filter(slug=_slug_of(post), title=values["title"]).first()
        is_retyped = article and not ImportedPost.objects.filter(article=article).exists()
        return article if is_retyped else None, ImportedPost(key=key)

    def former_record(self, post: Post, values: dict[str, Any]) -> ImportedPost | None:
        """That of the same post under another name, as when a draft's file is moved to be published."""
        if not post.former_identity:
            return None
        former_key = exact_key(post.former_identity)
        named = ImportedPost.objects.filter(key=former_key)
        for record in (*named, *ImportedPost.objects.filter(article__slug=_slug_of(post))):
            alike = likeness(values, record)
            if record.key not in self.keys and (
                alike >= {"title", "body"} or (record.key == former_key and alike & {"title", "body"})
            ):
                if not self.dry_run:
                    ImportedPost.objects.filter(pk=record.pk).update(key=exact_key(post.identity))
                return record
        return None

    def save_one(self, post: Post, values: dict[str, Any]) -> Result:
        article, record = self.find(post, values)
        if record.pk and not self.overwrite and (reason := reason_to_skip(post, values, record)):
            return Result("skipped", [reason])
        address, twin = values.get("original_url", ""), None
        if article and record.pk and article.original_url != address:
            # A draft gets its real address when it is published, and the script tag may meet that first.
            twin = self.articles().exclude(found_by="").filter(body="").at_address(address)
            if twin and _is_unused_draft(article, record):  # The tag's article has the readings.
                self.slugs.discard(article.slug)
                if not self.dry_run:
                    article.delete()
                article, twin = twin, None
        article = article or Article()
        is_new = article.pk is None
        was_shown = article.is_published and bool(article.body)
        needs_slug = is_new or bool(article.found_by and not article.body)
        before, record_before = model_to_dict(article), repr(model_to_dict(record))
        notes, is_untouched = merge(post, values, article, record, overwrite=self.overwrite)
        if twin:
            notes.append(_("The script tag has made a second article for its new address."))
        if needs_slug:
            article.slug = self.free_slug(wanted := _slug_of(post))
            if post.slug and article.slug != wanted:
                notes.append(_("Its slug is taken, so a number is added to it."))
        is_changed = model_to_dict(article) != before
        if not self.dry_run:
            if is_changed:
                article.save()
            record.article, record.untouched_at = article, article.updated_at if is_untouched else None
            if repr(model_to_dict(record)) != record_before:
                record.save()
        is_public, time = article.status == Article.Status.PUBLISHED, article.published_at
        scheduled_at = time if time and time > timezone.now() else None
        if is_new:
            kind = "draft" if not is_public else "scheduled" if scheduled_at else "public"
        else:
            kind = "updated" if is_changed else "same"
        return Result(kind, notes, is_public and is_changed and not was_shown, scheduled_at)

    def free_slug(self, wanted: str) -> str:
        numbered = (f"{wanted[:93]}-{number}" for number in count(2))
        slug = next(each for each in numbered if each not in self.slugs) if wanted in self.slugs else wanted
        self.slugs.add(slug)
        return slug


def _slug_of(post: Post) -> str:
    slug = slugify(post.slug, allow_unicode=True) or slugify(post.title, allow_unicode=True)
    return slug[:100] or exact_key(post.identity)[:10]


def _is_unused_draft(article: Article, record: ImportedPost) -> bool:
    if record.untouched_at != article.updated_at or article.status != Article.Status.DRAFT:
        return False
    links: list[Any] = Article._meta.get_fields(include_hidden=True)
    return not any(
        link.related_model._base_manager.filter(**{link.field.name: article}).exists()
        for link in links
        if isinstance(link, ManyToOneRel) and link.related_model not in (SearchEntry, ImportedPost)
    )
