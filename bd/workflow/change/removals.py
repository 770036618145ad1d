"""What a change takes out of the product, so that its tests may go with it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence

from bd.workflow.change.source import Source

_DECLARED = re.compile(
    r"\b(?:def|class|function|fn|fun|struct|enum|trait|interface|type|mod|macro_rules!|export +(?:const|let)"
    r"|func(?: *\([^)]*\))?) +(\w+)"
    # constants and methods, then fields and options
    r"|^(?:const |var |pub const )?(\w+) *=|^[ \t]*(?:[\w<>\[\],?]+ +)*(\w+)\([^()\n]*\)[^\n(;=]*\{"
    r"|^\t([A-Z]\w+)\b(?![.(])|[(,] *(\w{4,}) *(?::[^,()=\n]+)?=(?!=)|^[ \t]+(?:pub )?(\w{4,})\??: ",
    re.MULTILINE,
)
_STRING = re.compile(r'"_{4,}"')


def removed_words(old: Sequence[Source], new: Sequence[Source], still_tested: Iterable[str]) -> set[str]:
    """The names and strings that the old sources had and the new ones lack. A string starts with a quote."""
    remaining = "\n".join(source.code for source in new)
    names = {name for source in old for found in _DECLARED.findall(source.shape) for name in found if name}
    gone_files = {source.path for source in old} - {source.path for source in new}
    names |= {posixpath.basename(path).partition(".")[0] for path in gone_files}
    strings = {
        source.text[found.start() + 1 : found.end() - 1] for source in old for found in _STRING.finditer(source.shape)
    }
    gone = names - set(re.findall(r"\w+", remaining))
    kept = {
        source.text[found.start() + 1 : found.end() - 1] for source in new for found in _STRING.finditer(source.shape)
    }
    return (gone | {'"' + text for text in strings - kept if text not in remaining}) - set(still_tested)
