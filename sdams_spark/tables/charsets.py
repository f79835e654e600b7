"""From bytes to text. A byte-order mark overrules the encoding that was given."""

import codecs


def decode(content: bytes, encoding: str, errors: str = "strict") -> str:
    return content.decode(marked_encoding(content) or encoding, errors).removeprefix("\ufeff")


def marked_encoding(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "UTF-16"
    return "UTF-8" if start.startswith(codecs.BOM_UTF8) else None
