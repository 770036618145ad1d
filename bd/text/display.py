"""Makes stored text safe and short enough to print."""

from __future__ import annotations

# Control characters could drive the terminal, and direction overrides could disguise what follows them.
_UNSAFE = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}
_UNSAFE |= {code: f"\\u{code:04x}" for code in (*range(0x202A, 0x202F), *range(0x2066, 0x206A))}
_JOINER = "\u200d"


def plain(text: str) -> str:
    return text if text.isprintable() else text.replace("\r\n", "\n").translate(_UNSAFE)


def one_line(text: str, limit: int = 0) -> str:
    """On one line, and cut to about `limit` characters without splitting what reads as one."""
    opening = text[: limit * 8] if limit else text
    line = plain(" ".join(opening.split()))
    if not limit or len(line) <= limit:
        return line
    end = limit - 1
    while end > 1 and not line[end - 1 : end + 1].isascii() and _joined(line, end):
        end -= 1
    return line[:end].rstrip() + "…"


def _joined(line: str, position: int) -> bool:
    from unicodedata import category

    character = line[position]
    if _is_flag_half(character):
        run = next((n for n, earlier in enumerate(reversed(line[:position])) if not _is_flag_half(earlier)), position)
        return run % 2 == 1
    skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    return category(character)[0] == "M" or skin_tone or _JOINER in (character, line[position - 1])


def _is_flag_half(character: str) -> bool:
    return "\U0001f1e6" <= character <= "\U0001f1ff"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
