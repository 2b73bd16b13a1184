"""Reads the text of a file that does not say which encoding it is in."""

import charset_normalizer

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def decode(data: bytes) -> str | None:
    """The byte-order mark decides, or else the first encoding that fits every byte. None if none does."""
    # Random codes and short titles look like noise, so these options turn the judging of content off.
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=100,
        language_threshold=2,
        preemptive_behaviour=False,
    ).best()
    return None if match is None else str(match)
