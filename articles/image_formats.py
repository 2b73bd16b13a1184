"""What Pillow cannot do without decoding a picture: it works on the files' own blocks."""

import struct
from typing import IO

PNG_KEPT = {b"IHDR", b"PLTE", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"acTL", b"fcTL", b"fdAT", b"IDAT", b"IEND"}
WEBP_KEPT = {b"VP8X", b"ANIM", b"ANMF"}


def jpeg_streams(file: IO[bytes], channels: int) -> bool:
    """Whether it decodes row by row. If it comes in several passes, the decoder holds all of it."""
    file.seek(2)
    progressive = False
    while byte := file.read(1):
        if byte != b"\xff":
            continue
        while (marker := file.read(1)[0]) == 0xFF:
            pass
        if marker == 0 or 0xD0 <= marker <= 0xD9:
            continue
        segment = file.read(max(0, int.from_bytes(file.read(2)) - 2))
        if marker in (0xC3, 0xC7, 0xCB, 0xCF):
            raise ValueError("A lossless JPEG cannot be decoded at a smaller size.")
        progressive |= marker in (0xC2, 0xC6, 0xCA, 0xCE)
        if marker == 0xDA:
            return not progressive and segment[0] == channels
    raise EOFError


def bare_animation(data: bytes, kind: str) -> bytes:
    """The same frames, without any block that does not draw or time them."""
    return {"GIF": _bare_gif, "PNG": _bare_png, "WEBP": _bare_webp}[kind](data)


def _bare_gif(data: bytes) -> bytes:
    def palette(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    at = 13 + palette(data[10])
    kept = bytearray(data[:at])
    while data[at : at + 1] not in (b";", b""):
        start, is_frame = at, data[at] == 0x2C
        if not is_frame and data[at] != 0x21:  # Padding.
            at += 1
            continue
        at += 11 + palette(data[at + 9]) if is_frame else 2
        while data[at]:
            at += data[at] + 1
        at += 1
        if is_frame or data.startswith((b"!\xf9", b"!\xff\x0bNETSCAPE2.0"), start):
            kept += data[start:at]
    return bytes(kept + b";")


def _bare_png(data: bytes) -> bytes:
    at, name, kept = 8, b"", bytearray(data[:8])
    while name != b"IEND":
        size, name = struct.unpack_from(">I4s", data, at)
        if name in PNG_KEPT:
            kept += data[at : at + size + 12]
        at += size + 12
    return bytes(kept)


def _bare_webp(data: bytes) -> bytes:
    at, kept = 12, bytearray(b"WEBP")
    while at < 8 + int.from_bytes(data[4:8], "little"):
        name, size = struct.unpack_from("<4sI", data, at)
        end = at + 8 + size + size % 2
        if name in WEBP_KEPT:
            kept += data[at:end]
        at = end
    kept[12] &= ~0x2C  # The flags that announce a colour profile, EXIF and XMP.
    return b"RIFF" + struct.pack("<I", len(kept)) + kept
