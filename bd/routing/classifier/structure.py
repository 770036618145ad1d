"""Takes a request apart: its tag, its pasted output, its clauses, and the one that does the asking."""

from typing import NamedTuple

from bd.routing.classifier.pasted import own_text, split_pasted
from bd.routing.classifier.phrases import Phrases
from bd.routing.classifier.spelling import respelled
from bd.routing.classifier.tokens import is_word, tokenise, words_of
from bd.routing.classifier.vocabulary import look_up

_MOST_CLAUSES = 14
_MOST_MESSAGE_TOKENS = 14
_MOST_TOKENS = 40
_BREAKS = frozenset((".", "!", "?", ";", ",", ":", "—", "–", "but", "mas"))
_OPENERS = Phrases(
    filler="""please, hey, hi, hello, ok, okay, so, now, just, also, and, then, first, well, btw, quickly, kindly, only,
    alright, actually, maybe, urgent, asap, oi, ola, opa, por favor, favor, agora, so, entao, e, ai, bom dia, apenas,
    cara, beleza, depois, primeiro, urgente, MENTION, yes, yeah, yep, great, cool, awesome, perfect, oh, hmm, anyway,
    sim, otimo, perfeito, MENTIONDOCFILE, MENTIONTESTFILE, MENTIONCONFIGFILE, wait, similarly, likewise""",
    ask="""can you, could you, would you, will you, would you mind, mind, can we, could we, lets, go ahead and, help me,
    help us, i want you to, i need you to, i would like you to, i want to, i need to, i would like to, we need to,
    we want to, we should, we have to, need to, time to, it is time to, try to, can someone, voce pode, pode, poderia,
    voce poderia, consegue, voce consegue, da para, tem como, preciso que voce, preciso que, quero que voce, quero que,
    preciso, quero, queria, precisamos, gostaria de, vamos, bora, me ajuda a, me ajude a, temos que, a gente precisa""",
)
_REFUSALS = Phrases(
    refusal="""do not, no need, not asking, i am not asking, i am not looking, i do not want, i do not need, never mind,
    we do not need, you do not need, you do not have to, forget, skip the, not a, this is not a, it is not a,
    nao precisa, nao quero, nao preciso, nao e para, nao estou pedindo, esquece, sem mexer, sem alterar, sem mudar""",
    doubt="do not know, do not understand, do not get, do not see, do not like, do not think, do not show, do not let",
)
_QUESTION_WORDS = frozenset(
    ["how", "what", "why", "which", "where", "when", "who", "como", "qual", "quais", "onde", "porque", "quando", "quem"]
)
_AUXILIARIES = frozenset(("is", "are", "was", "do", "does", "did", "will", "would", "should", "can", "could", "have"))
_SUBJECTS = frozenset(("i", "we", "you", "it", "there", "this", "that", "these", "they"))
_COMMAND_TAGS = ("VERB", "EITHER", "INFINITIVE", "COMMAND", "PRESENT")
_COMMON = 6.0


class Clause(NamedTuple):
    tokens: list[str]
    """Without its opening courtesies, so that the first token is the verb if there is one."""
    opener: list[str]
    mark: str
    polite: bool

    @property
    def question(self) -> bool:
        return self.mark == "?" and not self.polite

    @property
    def form(self) -> str:
        """A question, a command or a statement. People leave the question mark out, so word order counts too."""
        first, second = (*self.tokens, "", "")[:2]
        is_inverted = first in _AUXILIARIES and second in _SUBJECTS and (first != "do" or second in ("i", "we", "you"))
        is_asking = is_inverted or (first in _QUESTION_WORDS and first not in ("when", "quando"))
        if not self.polite and (self.question or is_asking):
            return "question"
        return "command" if self.polite or _is_command(first) else "statement"


class Request(NamedTuple):
    tag: list[str]
    """The words of a prefix such as "fix(ui):" or "[Bug]"."""
    clauses: list[Clause]
    ask: Clause
    pasted: list[str]
    """The kinds of pasted output or code found."""
    message: list[str]
    """The opening of the first error message that was pasted beside the prose."""
    numbered: bool
    """Whether it is a numbered list, as answers to an agent's questions often are."""
    refused: bool
    words: list[str]
    """Every word of the prose, refusals and courtesies too."""
    own_words: list[str]
    """Those outside quotes and error messages, which show the writer's language."""


def parse(text: str) -> Request:
    prose, message, pasted = split_pasted(text)
    if not any(map(str.isalpha, "".join(prose))):  # an error with no word about it is itself the request
        prose, message = [message], ""
    typed = [token for line in prose for token in (*tokenise(line), ".")]
    own = own_text(prose)
    own_words = list(filter(is_word, typed)) if own == prose else words_of(" ".join(own))
    tokens = respelled(typed)
    words = list(filter(is_word, tokens))
    tag, tokens = _split_tag(tokens)
    clauses = _clauses(tokens)
    if len(clauses) > _MOST_CLAUSES:
        clauses = clauses[: _MOST_CLAUSES // 2] + clauses[-_MOST_CLAUSES // 2 :]
    wanted = [clause for clause in clauses if not _is_refusal(clause.tokens)] or clauses
    ask = max(wanted, key=_asks, default=Clause([], [], ".", False))
    said = [token for token in tokenise(message) if token[0].isalpha()][:_MOST_MESSAGE_TOKENS]
    numbered = sum(line.lstrip()[:2] in ("1.", "1)", "2.", "2)") for line in text.splitlines()) > 1
    return Request(tag, wanted, ask, pasted, said, numbered, len(wanted) < len(clauses), words, own_words)


def _split_tag(tokens: list[str]) -> tuple[list[str], list[str]]:
    mark = "]" if tokens[:1] == ["["] else ":"
    if mark not in tokens[:6]:
        return [], tokens
    end = tokens.index(mark)
    before = tokens[: tokens.index("(")] if "(" in tokens[:end] else tokens[:end]
    tag = [token for token in before if token[0].isalpha()]
    rest = tokens[end + 1 :]
    if len(tag) > 2 or not any(token[0].isalpha() for token in rest):
        return [], tokens
    return tag, rest


def _clauses(tokens: list[str]) -> list[Clause]:
    clauses: list[Clause] = []
    current: list[str] = []
    for token in (*tokens, "."):
        if token not in _BREAKS:
            current += [token] if token[0].isalpha() else []
        elif current:
            clauses.append(_clause(current[:_MOST_TOKENS], token))
            current = []
    # "Ok, thanks" is all courtesy, and has nothing else to be read by.
    return [clause for clause in clauses if clause.tokens] or [
        Clause(one.opener, [], one.mark, False) for one in clauses
    ]


def _clause(tokens: list[str], mark: str) -> Clause:
    polite = False
    opener: list[str] = []
    while (found := _OPENERS.longest_at(tokens, 0)) is not None:
        names, length = found
        polite = polite or "ask" in names or tokens[0] in ("please", "por", "favor")
        opener, tokens = opener + tokens[:length], tokens[length:]
    return Clause(tokens, opener, mark, polite)


def _is_refusal(tokens: list[str]) -> bool:
    if found := _REFUSALS.longest_at(tokens, 0):
        return "refusal" in found[0]
    return len(tokens) > 1 and tokens[0] == "nao" and look_up(tokens[1]).tag == "COMMAND"


def _asks(clause: Clause) -> int:
    """How much a clause looks like the request and not its background."""
    question = clause.question + (clause.form == "question")
    return 3 * clause.polite + 2 * _is_command(clause.tokens[0]) + question + 2 * (len(clause.tokens) > 2)


def _is_command(first: str) -> bool:
    word = look_up(first)
    return bool(first) and is_word(first) and word.tag in _COMMAND_TAGS and (word.zipf < _COMMON or first == "make")
