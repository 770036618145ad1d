"""Whether a request is about what a skill describes. A wrong suggestion costs an agent a read, so this is strict."""

import re
from typing import NamedTuple, TypedDict

from bd.text.words import terms, words

# Nearly any request or description has some of these, so they say nothing about fit.
_GENERIC = """
add agent app application ask automate automatically based best build change check claude code component create cskill
data expert file fix generate give handle help helper implement include like make mention new part project provide
request run set skill something specialist step suite support system task thing time tool trigger update use user way
work workflow write adicionar ajuda arquivo código criar dados fazer ferramenta gerar novo projeto sistema usar usuário
"""
# Words in common, where one in the skill's name counts twice, and how much of the shorter text they must then cover.
# Two mean a lot in a short sentence, and nothing in a pasted log.
_COVER = {2: 0.75, 3: 0.3, 4: 0.2}


class Index(TypedDict):
    name: list[str]
    terms: list[str]
    whole_name: list[str]
    products: list[str]  # proper nouns in the name (PDF, Stripe), not stemmed, or "stripping" would match


class Request(NamedTuple):
    terms: set[str]
    singulars: set[str]


def _singulars(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(text)}


def read_request(text: str) -> Request:
    return Request(set(terms(text)), _singulars(text))


def index(name: str, description: str) -> Index:
    generic = set(terms(_GENERIC))
    named = set(terms(name)) - generic
    # "Not for spreadsheets" must not attract requests about spreadsheets.
    wanted = re.sub(r"(?i)\b(?:do not use|don't use|never use|not for|não use)\b.*?(?:[.;](?!\S)|$)", " ", description)
    capitalised = " ".join(re.findall(r"(?<=[\w,] )[A-Z]\w+|\b[A-Z]{2,}", wanted))
    return {
        "name": sorted(named),
        "terms": sorted(named | set(terms(wanted)) - generic),
        "whole_name": terms(name.removesuffix("-cskill")) if named else [],
        "products": sorted(_singulars(name) & _singulars(capitalised) - _singulars(_GENERIC)),
    }


def fit(request: Request, skill: Index) -> float:
    """Zero for no match; otherwise higher is better."""
    shared = request.terms.intersection(skill["terms"])
    weight = len(shared) + len(shared.intersection(skill["name"]))
    cover = len(shared) / max(1, min(len(request.terms), len(skill["terms"])))
    described = len(shared) >= 2 and cover >= _COVER.get(weight, 0)
    named = skill["whole_name"] and request.terms.issuperset(skill["whole_name"])
    return weight + cover + 1 if described or named or request.singulars.intersection(skill["products"]) else 0
