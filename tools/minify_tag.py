"""`python -m tools.minify_tag`: makes the file that /embed.js serves. `--check` only compares.

The result is committed, because the minifier brings a Go runtime, which does not survive a fork.
"""

import argparse
import re
from pathlib import Path

import minify

ROOT = Path(__file__).resolve().parent.parent
SOURCES = [
    ROOT / "articles/static/articles/parts.js",
    ROOT / "articles/static/articles/reading.js",
    ROOT / "readingsite/hosts/static/embed/tag.js",
]
MINIFIED = SOURCES[-1].with_suffix(".min.js")
# The sources use nothing newer, for the sake of old phones.
ECMASCRIPT = 2018
# The tag has none of these, so the minifier may drop their uses.
OUR_PAGES_HOOKS = re.compile(r"\bpage\.(away|show|turned)\b")


def minified() -> str:
    minify.config({"js-version": ECMASCRIPT})
    code = "".join(each.read_text(encoding="utf-8") for each in SOURCES)
    code = OUR_PAGES_HOOKS.sub("false", code)
    code = re.sub(r"\bconst\b", "let", code)  # Shorter, and lets the minifier join declarations.
    return f"{minify.string('application/javascript', f'((SITE, HOST) => {{ {code} }})(SITE, HOST)')}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    if not parser.parse_args().check:
        MINIFIED.write_text(minified(), encoding="utf-8")
    elif MINIFIED.read_text(encoding="utf-8") != minified():
        raise SystemExit(f"{MINIFIED.name} is behind its sources. Run `python -m tools.minify_tag`.")


if __name__ == "__main__":
    main()
