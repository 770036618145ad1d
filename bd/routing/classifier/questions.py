"""The one question asked when a request is unclear, in the request's language."""

from __future__ import annotations

from collections.abc import Sequence

from bd.routing.classifier.labels import Reading
from bd.routing.classifier.language import UNSUPPORTED

_WORK = {
    "new_feature": ("add or change a feature", "criar ou mudar uma funcionalidade"),
    "new_project": ("start a new project", "começar um projeto novo"),
    "bug": ("fix a fault", "corrigir um defeito"),
    "debug": ("find the cause of a fault", "achar a causa de um defeito"),
    "refactor": ("restructure the code", "reestruturar o código"),
    "optimize": ("make it faster or cheaper", "deixar mais rápido ou mais barato"),
    "review": ("have work reviewed", "revisar um trabalho feito"),
    "security_audit": ("look for security holes", "procurar falhas de segurança"),
    "question": ("get a question answered", "tirar uma dúvida"),
    "explain": ("have the code explained", "entender o código"),
    "teach": ("learn the subject", "aprender o assunto"),
    "test": ("write or run tests", "escrever ou rodar testes"),
    "devops": ("change how it is built or deployed", "mexer no deploy ou na infraestrutura"),
    "document": ("write documentation", "escrever documentação"),
    "plan": ("break the work into tasks", "dividir o trabalho em tarefas"),
    "TRIAGE": ("choose what to do next", "escolher a próxima tarefa"),
    "DESIGN": ("decide on a design", "decidir a arquitetura"),
}


def describe_work(category: str, mode: str, *, portuguese: bool = False) -> str:
    return (_WORK.get(mode) or _WORK[category])[portuguese]


def question_for(readings: Sequence[Reading], language: str) -> str:
    if language == UNSUPPORTED:
        return "This language is not supported: can you say it in English or Portuguese?"
    portuguese = language == "pt"
    *others, last = (
        f"{describe_work(category, mode, portuguese=portuguese)} ({category}, {mode})" for category, mode in readings
    )
    opening, either = ("Você quer", "ou") if portuguese else ("Do you want to", "or")
    return f"{opening} {', '.join(others)} {either} {last}?"
