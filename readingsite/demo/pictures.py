"""Draws the sample articles' pictures, so that the package ships none."""

import math
import random
from io import BytesIO

from PIL import Image, ImageDraw, ImageOps

WIDTH, HEIGHT = 2400, 1200
RIDGES = 5


def hills(sky: str, horizon: str, land: str) -> bytes:
    """A JPEG of ridges under a low sun. The same colours give the same picture."""
    chance = random.Random(sky)
    shades = Image.linear_gradient("L").resize((WIDTH, HEIGHT))
    picture = ImageOps.colorize(shades, sky, horizon, whitepoint=150)
    ImageDraw.Draw(picture).circle((chance.uniform(0.25, 0.75) * WIDTH, 0.36 * HEIGHT), 130, "#fff6e0")
    for ridge in range(RIDGES):
        waves = [(chance.uniform(0, math.tau), chance.uniform(220, 340) / n, 60 / n**1.3) for n in (1, 2, 5)]
        level = HEIGHT * (0.48 + 0.1 * ridge)
        crest = [
            (x, level + sum(height * math.sin(phase + x / length) for phase, length, height in waves))
            for x in range(0, WIDTH + 1, 8)
        ]
        mask = Image.new("L", picture.size)
        ImageDraw.Draw(mask).polygon([*crest, (WIDTH, HEIGHT), (0, HEIGHT)], 50 + 28 * ridge)
        picture.paste(land, mask=mask)
    made = BytesIO()
    picture.reduce(2).save(made, "JPEG", quality=88)  # Drawn large, for smooth edges.
    return made.getvalue()
