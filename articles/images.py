"""Makes an uploaded picture fit for a phone."""

from io import BytesIO

from django.core.files.base import ContentFile, File
from PIL import Image, ImageOps

MOST_WIDTH = 1600


def for_the_web(upload: File) -> File:
    """Upright, no wider than a screen needs, and without the camera's notes, which can say where it was.

    Raises OSError if the picture is damaged.
    """
    with Image.open(upload) as original:
        # Phones' JPEGs are often MPO: their second frame is a depth map, not an animation.
        kind = "JPEG" if original.format == "MPO" else original.format
        animated = kind != "JPEG" and getattr(original, "is_animated", False)
        original.load()
        if animated or (original.width <= MOST_WIDTH and not original.getexif()):
            return upload
        picture = ImageOps.exif_transpose(original)
        picture.thumbnail((MOST_WIDTH, picture.height))
        made = BytesIO()
        picture.save(made, kind, quality=85, icc_profile=original.info.get("icc_profile"))
    return ContentFile(made.getvalue(), name=upload.name)
