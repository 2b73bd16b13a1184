from io import BytesIO
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.management.base import BaseCommand, CommandParser
from PIL import Image as Picture

from articles.images import for_the_web
from articles.models import Image

NOTES = {"exif", "xmp", "comment", "photoshop", "mp"}


def _is_clean(stored: bytes, cleaned: bytes) -> bool:
    """Saving a JPEG or WebP again costs it quality, so one without notes is left alone."""
    with Picture.open(BytesIO(stored)) as picture:
        return stored == cleaned or (picture.format in ("JPEG", "WEBP") and not NOTES & picture.info.keys())


class Command(BaseCommand):
    help = "Lists stored images that may hold a location or other notes. With --rewrite, removes the notes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--rewrite", action="store_true", help="Replace the files. Their addresses stay.")

    def handle(self, *args: Any, rewrite: bool, **options: Any) -> None:
        count = 0
        for image in Image.objects.order_by("pk"):
            path = Path(image.file.path)
            try:
                stored = path.read_bytes()
                cleaned = for_the_web(ContentFile(stored, name=path.name)).read()
            except OSError as error:
                self.stderr.write(f"{image.file.name} was skipped: {error}")
                continue
            if not _is_clean(stored, cleaned):
                count += 1
                self.stdout.write(image.file.name)
                if rewrite:
                    beside = path.with_suffix(".new")
                    beside.write_bytes(cleaned)
                    beside.replace(path)
        self.stdout.write(f"Images rewritten: {count}." if rewrite else f"Images to --rewrite: {count}.")
