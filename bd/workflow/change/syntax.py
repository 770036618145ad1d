"""How each language writes comments and strings. That is enough to read a file, even one that does not compile."""

from __future__ import annotations

import posixpath
from typing import NamedTuple


class Syntax(NamedTuple):
    """`comment` and `string` are regular expressions. `openers` has every character that can start either."""

    name: str
    comment: str
    string: str
    openers: str
    indented: bool = False


_DOUBLE = r'"(?:[^"\\\n]|\\[\s\S])*+"'
_SINGLE = r"'(?:[^'\\\n]|\\[\s\S])*+'"
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_TRIPLE = r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"""'
_SLASHES = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH = r"(?<!\S)#(?!!)[^\n]*"
_TEMPLATE = r"`(?:[^`\\$]|\\[\s\S]|\$\{(?:[^{}`]|`[^`]*`|\{[^{}]*\})*+\}|\$)*+`"
# A slash starts a pattern only where a value is expected.
_PATTERN = (
    r"(?:(?<=[(,=:!&|?\[])|(?<=[(,=:!&|?\[>\s] )|(?<=return ))/(?![ >])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/"
)
_RUST_STRING = r'(?<!\w)b?r(?P<fence>#*)"[\s\S]*?"(?P=fence)|"(?:[^"\\]|\\[\s\S])*+"'

PYTHON = Syntax("python", r"#[^\n]*", "|".join((_TRIPLE, _TRIPLE.replace('"', "'"), _DOUBLE, _SINGLE)), "#\"'", True)
JAVASCRIPT = Syntax("javascript", _SLASHES, "|".join((_DOUBLE, _SINGLE, _TEMPLATE, _PATTERN)), "/\"'`")
GO = Syntax("go", _SLASHES, "|".join((_DOUBLE, _CHARACTER, "`[^`]*`")), "/\"'`")
RUST = Syntax("rust", _SLASHES, "|".join((_RUST_STRING, _CHARACTER)), "/\"'br")
JVM = Syntax("jvm", _SLASHES, "|".join((r'"""[\s\S]*?"""+', _DOUBLE, _SINGLE, r"`[^`\n]*`")), "/\"'`")
SHELL = Syntax("shell", _HASH, "|".join((_DOUBLE, r"'[^'\n]*'")), "#\"'")
_C_LIKE = Syntax("c-like", _SLASHES, "|".join((_DOUBLE, _SINGLE)), "/\"'")
_SCRIPT = Syntax("script", _HASH, "|".join((_DOUBLE, _SINGLE)), "#\"'")
_SETTINGS = Syntax("settings", _HASH, "|".join((_TRIPLE, _DOUBLE, r"'[^'\n]*'")), "#\"'", True)
_DASHES = Syntax("dashes", r"--[^\n]*", "|".join((_DOUBLE, _SINGLE)), "-\"'", True)
_MARKUP = Syntax("markup", r"<!--[\s\S]*?-->", _DOUBLE, '<"')
_STYLES = Syntax("styles", r"/\*[\s\S]*?\*/", "|".join((_DOUBLE, _SINGLE)), "/\"'")
_JSON = Syntax("json", _SLASHES, _DOUBLE, '/"')
_PLAIN = Syntax("plain", "(?!)", "(?!)", "#", True)

_ENDINGS = {
    PYTHON: "py pyi",
    JAVASCRIPT: "js jsx mjs cjs ts tsx mts cts",
    GO: "go",
    RUST: "rs",
    JVM: "java kt kts groovy gradle scala",
    SHELL: "sh bash zsh bats",
    _C_LIKE: "c h cc cpp cxx hpp cs swift m dart php zig proto vue svelte",
    _SCRIPT: "rb pl r ex exs jl ps1 tf",
    _SETTINGS: "toml yaml yml ini cfg mk just makefile gnumakefile justfile dockerfile gitignore flake8 coveragerc",
    _DASHES: "sql lua hs",
    _MARKUP: "xml html svg",
    _STYLES: "css scss less",
    _JSON: "json jsonc json5",
}
_BY_ENDING = {ending: syntax for syntax, endings in _ENDINGS.items() for ending in endings.split()}
PROGRAMS = frozenset((PYTHON, JAVASCRIPT, GO, RUST, JVM, SHELL, _C_LIKE, _SCRIPT, _DASHES))


def syntax_of(path: str) -> Syntax:
    return _BY_ENDING.get(posixpath.basename(path).rpartition(".")[2].lower(), _PLAIN)
