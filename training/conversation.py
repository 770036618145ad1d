"""Composes rows into turns as people type them: with courtesies, several asks, pasted output and slips."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from random import Random

from bd.routing.classifier.cues import CUES
from bd.routing.classifier.labels import CHATTER, FOLLOW_UP, REQUEST, VAGUE
from bd.routing.classifier.vocabulary import look_up
from training.rows import PASTES, Row

COPIES = 4
SHARE_OF_NOUNS_SWAPPED = 0.3
SHARE_OF_OTHERS = 0.15

_BEFORE = {
    "en": """ok|okay so|Great.|Looks good.|nice,|Perfect, thanks.|that worked!|alright|hmm|Ok cool.|awesome.|good. now|
    One more thing:|also|next,|Last thing.|wait|yes and|Thanks.|ok that's done.|Much better.|hey|Before we move on,|
    Sorry, one more.|That's fixed now.|I like it.|actually|ok I tested it.|Good job!|so|btw|no,|Yes.|and|now|oh and|
    I pushed that.|Let's keep going.|Commit that, then|We'll come back to that later.|The error is gone, thanks.""",
    "pt": "ok|beleza,|Perfeito.|ficou bom.|agora|valeu!|outra coisa:|Ótimo.|então|funcionou.|ah e|sim,|Antes disso,",
}
_AFTER = {
    "en": """please|pls|thanks|Thank you!|etc|ok?|Ask me if anything is unclear.|Don't touch anything else.|Think hard.|
    Take your time.|see screenshot|Keep it simple.|Can you help?|does that make sense?|Follow the project rules.|lol|
    Be thorough.|Let me know.|I'm on a mac.|Check the docs online if you need to.|image attached|Then commit.|idk|
    It's for a demo tomorrow.|Use whatever tools you need.|Go step by step.|No shortcuts.|you know what i mean""",
    "pt": "por favor|valeu|Obrigado.|Pense passo a passo.|Não mexa no resto.|segue o print|ok?|Use as ferramentas.",
}
_JOINS = {
    "en": (". also ", ". And ", "\n\n", ".. then ", ". Another thing, ", ", and ", "\n", ". "),
    "pt": (". também ", ". E ", "\n\n", ". Outra coisa, ", ". "),
}
_MENTIONS = (
    "@src/",
    "@App.tsx",
    "@main.py",
    "@docs/plan.md",
    "@cart.test.ts",
    "@compose.yml",
    "@index.html @style.css",
    "@terminal (4-60)",
)


def conversations(rows: Sequence[Row], random: Random) -> list[Row]:
    composer = _Composer(rows, random)
    spoken = [row for row in rows if row.conversational]
    others = [row for row in rows if row.category and not row.conversational]
    chosen = spoken * COPIES + random.sample(others, round(SHARE_OF_OTHERS * len(others)))
    return [*map(composer.turn_from, chosen), *composer.bare_pastes()]


class _Composer:
    def __init__(self, rows: Sequence[Row], random: Random) -> None:
        self._random = random
        self._pastes: dict[str, list[str]] = defaultdict(list)
        for paste in map(json.loads, PASTES.read_text(encoding="utf-8").splitlines()):
            self._pastes[paste["kind"]].append(paste["text"])
        self._nouns = sorted(
            {
                word
                for row in rows
                if row.conversational and row.lang == "en"
                for word in row.text.split()
                if _is_topic(word)
            }
        )
        self._alike: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
        for row in rows:
            if row.conversational and "\n" not in row.text:
                self._alike[_group(row)].append(row)

    def turn_from(self, row: Row) -> Row:
        chance = self._random.random
        if _group(row) == (row.lang, FOLLOW_UP, "") and "\n" not in row.text and chance() < 0.4:
            row = self._as_answers(row)
        elif row.turn != VAGUE and chance() < 0.25:
            row = self._with_another(row)
        text = row.text
        if row.lang == "en" and row.turn != CHATTER and chance() < 0.6:
            text = " ".join(map(self._maybe_another_topic, text.split(" ")))
        if row.lang == "en" and row.turn == REQUEST and chance() < 0.35:
            text = self._with_background(text)
        if row.turn != VAGUE and chance() < 0.35:
            text = f"{self._one_of(_BEFORE[row.lang])} {text}"
        if row.turn != VAGUE and chance() < 0.2:
            text = f"{_ended(text)} {self._one_of(_AFTER[row.lang])}"
        if chance() < 0.4:
            text = self._carelessly(text)
        if chance() < 0.08:
            mention = self._random.choice(_MENTIONS)
            text = self._random.choice((f"{mention} {text}", f"{text} {mention}"))
        return self._with_paste(row._replace(text=text))

    def bare_pastes(self) -> list[Row]:
        faults = [Row(text, ("debug", "bug"), ("DEBUG",)) for text in self._pastes["failure"]]
        inert = [Row(text, (), (), turn=VAGUE) for kind in ("log", "code") for text in self._pastes[kind]]
        return faults * COPIES + inert

    def _with_another(self, row: Row) -> Row:
        """A second ask of the same kind. A fault and a feature together may start as either."""
        is_mixed = _group(row) == (row.lang, REQUEST, "DEBUG") and self._random.random() < 0.15
        pool = self._alike[(row.lang, REQUEST, "new_feature") if is_mixed else _group(row)]
        if not pool:
            return row
        other = self._random.choice(pool)
        if is_mixed:
            row = row._replace(category=("bug", "new_feature"), mode=("DEBUG", "IMPLEMENT"))
        first, second = self._random.sample((row.text, other.text), 2)
        if row.turn == REQUEST and self._random.random() < 0.2:
            return row._replace(text=f"1. {first}\n2. {second}")
        return row._replace(text=first.rstrip(".") + self._random.choice(_JOINS[row.lang]) + second)

    def _as_answers(self, row: Row) -> Row:
        """Numbered replies to an agent's questions, of which some ask for a detail of the work in hand."""
        pool = [*self._alike[_group(row)], *self._alike[row.lang, FOLLOW_UP, "new_feature"]]
        others = [self._random.choice(pool).text for _ in range(self._random.randint(2, 5))]
        answers = [row.text, *(answer for answer in others if not answer[0].isdigit())]
        return row._replace(text="\n".join(f"{number}. {answer}" for number, answer in enumerate(answers, 1)))

    def _maybe_another_topic(self, word: str) -> str:
        """What a request is about must not decide its kind."""
        is_swapped = _is_topic(word) and self._random.random() < SHARE_OF_NOUNS_SWAPPED
        return (
            self._random.choice((*self._random.sample(self._nouns, min(5, len(self._nouns))), "some_name"))
            if is_swapped
            else word
        )

    def _with_background(self, text: str) -> str:
        for aside in self._random.sample(self._pastes["background"], self._random.choice((1, 1, 2, 3))):
            text = f"{aside} {text}" if self._random.random() < 0.55 else f"{_ended(text)} {aside}"
        return text

    def _with_paste(self, row: Row) -> Row:
        is_fault = row.mode[:1] == ("DEBUG",)
        if row.turn in (CHATTER, VAGUE) or self._random.random() > (0.35 if is_fault else 0.12):
            return row
        kind = self._random.choice(("failure", "failure", "failure", "log", "code") if is_fault else ("code", "log"))
        paste = self._random.choice(self._pastes[kind])
        if self._random.random() < 0.2:
            paste = f"```\n{paste}\n```"
        layouts = ("{0}\n\n{1}", "{0}\n{1}", "{1}\n\n{0}", *(("{0}: {1}",) if kind == "failure" else ()))
        # "Now I get this" needs no earlier turn once the error stands beside it.
        turn = REQUEST if row.turn == FOLLOW_UP and kind == "failure" else row.turn
        return row._replace(text=self._random.choice(layouts).format(row.text, paste), turn=turn)

    def _carelessly(self, text: str) -> str:
        text = " ".join(self._slipped(word) if self._random.random() < 0.07 else word for word in text.split(" "))
        for mark in self._random.sample(("'", ",", "?", ". "), 2):
            text = text.replace(mark, " " if mark == ". " else "")
        return text or "?"

    def _slipped(self, word: str) -> str:
        if len(word) < 4 or not word.isalpha():
            return word
        at = self._random.randrange(1, len(word) - 1)
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        return head + self._random.choice((tail, tail[0] + letter + tail[1:], letter * 2 + tail, f"e{tail}"))

    def _one_of(self, choices: str) -> str:
        return self._random.choice(choices.split("|")).strip()


def _is_topic(word: str) -> bool:
    if not (word.isalpha() and word.islower() and word.isascii()):
        return False
    known = look_up(word)
    return known.tag in ("NOUN", "NOUNS") and known.zipf < 5.2 and not CUES.longest_at([word], 0)


def _group(row: Row) -> tuple[str, str, str]:
    work = "" if not row.mode else row.category[0] if row.mode[0] in ("IMPLEMENT", "REFACTOR") else row.mode[0]
    return row.lang, row.turn, work


def _ended(text: str) -> str:
    return text if text[-1] in ".?!" else f"{text}."
