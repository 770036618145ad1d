"""Tells pasted traces, logs and code from what the person wrote around them."""

from typing import NamedTuple

_FRAME_STARTS = ("Traceback (", 'File "', "goroutine ", "Caused by:", "stack backtrace", "Stack trace:", "--> ")
_FAILURES = (
    *("Error:", "Exception:", "Error [", "Exception in thread", "panic:", "panicked at", "error[", "error TS"),
    *("error CS", ": error", "fatal:", "Fatal error:", "FATAL", "ERR!", "ERROR:", "[ERROR]", "FAILED", "--- FAIL"),
    *("Segmentation fault", "core dumped", "undefined reference to", "SQLSTATE", "Uncaught ", "Error)", "error:"),
    *("[error]", "ERROR ", "Failed to load", "Failed to compile", "net::ERR", "npm error", "Exception (", "FAIL "),
)
_DIFF_STARTS = ("diff --git", "@@ ", "+++ ", "--- a/")
_CODE_STARTS = ("def ", "import ", "#include", "func ", "fn ", "const ", "class ", "return ", "SELECT ", "from ")
_LOG_STARTS = (
    *("$ ", "PS ", "INFO", "DEBUG", "WARN", "GET /", "POST /", "PUT /", "npm warn", "npm WARN", "##[", "(anonymous)"),
    *("├", "│", "└", "✓", "✔", "✗", "✘", "⨯", "➜", "==", "hint: ", "remote: "),
)
_FEWEST_OWN_WORDS = 3


class Parts(NamedTuple):
    prose: list[str]
    """The lines that the person wrote."""
    message: str
    """The first error message among the rest."""
    kinds: list[str]
    """What else there is: frame, failure, diff, log, code."""


def split_pasted(text: str) -> Parts:
    lines = text.splitlines()
    alone = len(lines) == 1
    bare_lines = [line.strip() for line in lines]
    kinds = _with_short_gaps_filled(bare_lines, _kinds_of(lines, bare_lines))
    prose, messages = [], []
    for bare, kind in zip(bare_lines, kinds, strict=True):
        own = bare if not kind or (alone and kind != "failure") else ""
        if kind == "failure":
            own, message = _around_message(bare)
            messages.append(message)
        if own:
            prose.append(_without_markup(own).replace(" - ", " ; "))
    return Parts(prose, messages[0] if messages else "", [kind for kind in dict.fromkeys(kinds) if kind])


def own_text(prose: list[str]) -> list[str]:
    """The prose without what it quotes. A request that is all quotation is left whole."""
    unquoted = [" ".join(line.split('"')[::2]) for line in prose]
    return unquoted if any(line.strip() for line in unquoted) else prose


def _kinds_of(lines: list[str], bare_lines: list[str]) -> list[str]:
    kinds = []
    fenced = False
    for line, bare in zip(lines, bare_lines, strict=True):
        is_fence = bare.startswith("```") and bare.count("```") == 1
        fenced ^= is_fence
        kinds.append("code" if is_fence else _kind(line, bare, alone=len(lines) == 1) or ("code" if fenced else ""))
    return kinds


def _with_short_gaps_filled(lines: list[str], kinds: list[str]) -> list[str]:
    """A program prints sentences too. One that has pasted lines directly above and below it is part of the paste."""
    filled = list(kinds)
    for at in range(1, len(lines) - 1):
        above, below = kinds[at - 1], kinds[at + 1] or (lines[at + 1] and kinds[min(at + 2, len(lines) - 1)])
        is_fenced_off = lines[at - 1].startswith("```") or lines[at + 1].startswith("```")
        if lines[at] and not kinds[at] and (above or filled[at - 1]) and below and not is_fenced_off:
            filled[at] = "log"
    return filled


def _kind(line: str, bare: str, *, alone: bool) -> str:
    numbered = bare[:1] == "#" and bare[1:2].isdigit() and not alone
    is_located = bare.startswith(("at ", "from /")) or " @ " in bare or "\t@\t" in bare
    if bare.startswith(_FRAME_STARTS) or numbered or (is_located and _has_line_number(bare)):
        return "frame"
    if any(mark in bare for mark in _FAILURES):
        return "failure"
    if bare.startswith(_DIFF_STARTS):
        return "diff"
    if alone or not bare:
        return ""
    if _is_logged(bare):
        return "log"
    symbols = sum(map(bare.count, "{}()[]=<>;|^_"))
    listed = bare[0] in "-*" or bare[0].isdigit()
    indented = line.startswith(("  ", "\t")) and not listed and (symbols > 0 or bare.count(" ") < 3)
    starts_code = bare.startswith(_CODE_STARTS) and (symbols > 0 or bare.count(" ") < 4)
    is_tag = bare[0] == "<" and bare[-1] == ">"
    return "code" if indented or starts_code or is_tag or bare[-1] in "{};" or symbols * 6 > len(bare) else ""


def _is_logged(line: str) -> bool:
    """It opens as a program's lines do: with a time, a place in a file, a level, a bracketed name or a prompt."""
    first = line.split(maxsplit=1)[0]
    is_stamped = sum(map(str.isdigit, first)) >= 6 and first.lstrip("[")[:1].isdigit()
    is_placed = "." in first and first[0] != "@" and _has_line_number(first)
    is_tagged = first[0] == "[" and first[-1] == "]" and first[1:-1].lower() not in ("bug", "feature", "x", "")
    is_prompt = "@" in first[1:] and (first[-1] in "$#" or " % " in line)
    return is_stamped or is_placed or is_tagged or is_prompt or line.startswith(_LOG_STARTS)


def _has_line_number(line: str) -> bool:
    return any(part[:1].isdigit() or part.startswith("line ") for part in line.split(":")[1:])


def _around_message(line: str) -> tuple[str, str]:
    """The person's words and the error's, which often share a line: "on save I get TypeError: x is null"."""
    start = min(at for mark in _FAILURES if (at := line.find(mark)) >= 0)
    start = line.rfind(" ", 0, start + 1) + 1
    before = line[:start].split()
    plain = sum(word.strip(".,:?!\"'").replace("'", "").isalpha() for word in before)
    if plain < _FEWEST_OWN_WORDS or 3 * plain < 2 * len(before) or _is_logged(line):
        return "", line
    return line[:start] + ("error" if line.startswith("error:", start) else ""), line[start:]


def _without_markup(line: str) -> str:
    """Without the marks of a heading, a list or a quotation, which would hide the line's first word."""
    mark, _, rest = line.partition(" ")
    is_mark = not mark.strip("#*->•") or (mark[:-1].isdigit() and mark[-1] in ".)")
    return (rest if is_mark and rest else line).replace("**", "")
