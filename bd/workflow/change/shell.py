"""Splits shell text into commands, and tells whose failure would go unseen."""

from __future__ import annotations

import re
from typing import NamedTuple

# `shlex` gives no line numbers, and refuses text with an open quote.
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)|(?P<redirection>\d*(?:[<>]&[\d-]|(?:&>|>>?|<<?<?)[ \t]*[^\s;&|()]+))"""
    r"""|(?P<operator>&&|\|\||[;|&\n()]|[{}](?!\S))|\\\n"""
    r"""|(?P<word>(?:\$?\((?<=\$\()(?:[^()]|\([^()]*\))*\)|"(?:[^"\\]|\\[\s\S])*"|'[^']*'|\\.|[^\s;&|()<>\\])+)"""
)
_LEADING_WORDS = frozenset(("then", "do", "else", "time", "!", "if", "elif", "while", "until"))
_NEVER = (["false"], ["[", "0", "=", "1", "]"], ["[", "1", "-eq", "0", "]"])


class Command(NamedTuple):
    """`unseen` says why a failure would not fail the script."""

    words: list[str]
    line: int
    unseen: str | None
    is_conditional: bool


class _Simple(NamedTuple):
    words: list[str]
    line: int
    keywords: list[str]
    operator: str


def _split(text: str) -> list[_Simple]:
    simples: list[_Simple] = []
    words: list[str] = []
    keywords: list[str] = []
    line = 0
    for found in _TOKEN.finditer(text + "\n"):
        if word := found["word"]:
            line = line if words else text.count("\n", 0, found.start())
            is_keyword = not words and word in _LEADING_WORDS
            (keywords if is_keyword else words).append(re.sub(r"\"([^\"]*)\"|'([^']*)'", r"\1\2", word))
        elif (operator := found["operator"]) and words:
            simples.append(_Simple(words, line, keywords, ";" if operator in "\n(){}" else operator))
            words, keywords = [], []
        elif operator in ("&&", "||", "|", "&") and simples:  # after a group
            simples[-1] = simples[-1]._replace(operator=operator)
    return simples


def commands(text: str) -> list[Command]:
    simples = _split(text)
    stops_on_error = bool(re.match(r"#!.* -\w*e", text))
    pipes_fail, ended = "pipefail" in text, None
    branches: list[bool] = []  # for each open `if`, whether it can be entered
    may_have_left = False
    if re.search(r"\btrap +['\"]?exit 0['\"]? +(?:EXIT|ERR|0)", text):
        ended = "is overruled by a trap"
    found = []
    for index, simple in enumerate(simples):
        words = simple.words
        follows = simples[index - 1] if index else None
        if "if" in simple.keywords or words[0] == "case":
            branches.append(words not in _NEVER)
        elif words[0] in ("fi", "esac") and branches:
            branches.pop()
        is_guarded = bool(branches) and "if" not in simple.keywords
        if follows and (follows.operator == "||" or (follows.operator == "&&" and follows.words[0] in ("[", "[["))):
            is_guarded = True
        unseen = ended or _why_unseen(simples, index, stops_on_error, pipes_fail)
        if not all(branches) or (follows and follows.operator == "||" and follows.words in (["true"], [":"])):
            unseen = "is never reached"
        found.append(Command(words, simple.line, unseen, is_guarded or may_have_left))
        if words[0] == "set":
            for option in (word for word in words[1:] if re.fullmatch(r"[-+][a-z]*e[a-z]*|errexit", word)):
                stops_on_error = "+o" not in words if option == "errexit" else option[0] == "-"
        elif words in (["exit"], ["exit", "0"]) and (is_guarded or _is_in_function(text, simple.line)):
            may_have_left = True
        elif words in (["exit"], ["exit", "0"]):
            ended = "comes after `exit 0`"
    return found


def _is_in_function(text: str, line: int) -> bool:
    earlier = "\n".join(text.split("\n")[: line + 1])
    return earlier.count("{") > earlier.count("}")


def _why_unseen(simples: list[_Simple], index: int, stops_on_error: bool, pipes_fail: bool) -> str | None:
    simple = simples[index]
    if simple.operator == "|" and not pipes_fail:
        return "has its status hidden by a pipe"
    last = index
    while simples[last].operator in ("&&", "|") and last + 1 < len(simples):
        last += 1
    later = [other.words for other in simples[last + 1 :] if other.words[0] not in ("fi", "done", "esac")]
    can_fail_later = any(_is_failing(words) for words in later)
    if simples[last].operator == "&":
        return None if any(words[0] == "wait" for words in later) else "runs in the background"
    if simples[last].operator == "||":
        is_kept = can_fail_later and (any(map(_is_failing, later[:3])) or "=" in later[0][0])
        is_retried = later[:1] == [simple.words]
        return None if is_kept or is_retried else "has its failure ignored"
    if {"if", "elif", "!"} & set(simple.keywords):
        return None if can_fail_later else "has its failure ignored"
    ends_branch = simples[last + 1 : last + 2] and {"else", "elif"} & set(simples[last + 1].keywords)
    if not later or ends_branch or simple.words[0] == "exec" or any("$?" in word for word in later[0]):
        return None
    return None if stops_on_error and last == index else "no longer decides the exit status"


def _is_failing(words: list[str]) -> bool:
    return (words[0] in ("exit", "return") and words[1:] != ["0"]) or words[0] in ("false", "die", "fail")
