"""Dresses training rows the way real requests come: with tags, ticket numbers and background."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from training.rows import Row

SHARE = 0.4
_SHORT = 90

_BUG_TAGS = ("fix: ", "fix(core): ", "Fix: ", "Bug: ", "[Bug] ", "[BUG]: ", "bug(ui): ", "Regression: ", "hotfix: ")
_FEATURE_TAGS = ("feat: ", "feat(api): ", "Feature: ", "[Feature] ", "Feature request: ", "Enhancement: ", "[FR] ")
_TAGS = {
    "bug": _BUG_TAGS,
    "new_feature": _FEATURE_TAGS,
    "refactor": ("refactor: ", "refactor(store): ", "Cleanup: ", "[Refactor] "),
    "optimize": ("perf: ", "perf(db): ", "Performance: "),
    "test": ("test: ", "tests: ", "test(e2e): "),
    "document": ("docs: ", "docs(api): ", "[Docs] "),
    "devops": ("ci: ", "build: ", "infra: "),
}
_AREAS = "cli ui tui api web server daemon editor sync auth ios android board graph config storage parser export"
_BACKGROUND = {
    "en": (
        *("We run a small online shop.", "This is a Rails app with a React front end.", "I'm new on this team."),
        *("The client is visiting on Thursday.", "I was on a call with support earlier.", "Sorry to bother you again."),
        *("Thanks for the earlier help.", "It's in the payments folder.", "The code is on my branch.", "No rush."),
        *("This is urgent.", "My manager asked about it.", "We have about 5,000 users.", "Take your time.", "Thanks!"),
        *(
            "The bug from yesterday is fixed.",
            "The tests are all passing.",
            "The deploy went fine.",
            "We use Postgres.",
        ),
        *("The review is done.", "I already read the docs.", "That refactor is merged.", "Let me know when it's done."),
    ),
    "pt": (
        *("Temos uma loja pequena.", "O projeto é em Laravel.", "Sou novo no time.", "O cliente vem quinta."),
        *("Valeu pela ajuda de antes.", "Sem pressa.", "É urgente.", "Meu chefe perguntou disso.", "Obrigado!"),
        *("O bug de ontem já foi resolvido.", "Os testes estão passando.", "O deploy foi tranquilo.", "Já li a doc."),
    ),
}


def variants(rows: Sequence[Row], random: Random) -> list[Row]:
    short = [row for row in rows if _is_title(row)]
    return [_dress(row, random) for row in random.sample(short, round(SHARE * len(short)))]


def _is_title(row: Row) -> bool:
    return bool(row.category) and not row.conversational and len(row.text) < _SHORT and "\n" not in row.text


def _dress(row: Row, random: Random) -> Row:
    text, category, draw = row.text, row.category[0], random.random()
    untagged = ":" not in text and text[0] != "["
    if untagged and category == "new_feature" and draw < 0.06:
        # A fix is often titled by its remedy, which reads like a feature: the author's tag decides.
        return Row(random.choice(_BUG_TAGS) + text, ("bug",), ("DEBUG",), row.lang)
    if untagged and category == "bug" and draw < 0.04:
        return Row(random.choice(_FEATURE_TAGS) + text, ("new_feature",), ("IMPLEMENT",), row.lang)
    if untagged and category in _TAGS and draw < 0.15:
        return row._replace(text=random.choice(_TAGS[category]) + text)
    if untagged and category in _TAGS and draw < 0.45:
        pattern = random.choice(("{}: ", "[{}] ", "{} - ", "{}-31: ", "Phase 2: ", "P1: "))
        return row._replace(text=pattern.format(random.choice(_AREAS.split())) + text)
    before, after = random.sample(_BACKGROUND[row.lang], 2)
    sentence = text if text[-1] in ".?!" else f"{text}."
    return row._replace(text=random.choice((f"{before} {text}", f"{sentence} {after}", f"{before} {sentence} {after}")))
