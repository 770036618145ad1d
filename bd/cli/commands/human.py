from __future__ import annotations

from bd.api import asking, reading
from bd.api.asking import Counts
from bd.cli.app import App
from bd.cli.declaring import Group, argument, bead_argument, option
from bd.cli.options import any_of
from bd.errors import InvalidInput
from bd.model.attempts import HUMAN
from bd.model.bead import Bead
from bd.views.asked import waiting_lines
from bd.views.words import row, titled

command = Group('Ask a person with `bd human ID "QUESTION"`, and list or answer what waits for one.')


@command.add("default", bead_argument(required=False), argument("question", many=True), hidden=True)
def ask(app: App, bead_id: str | None, question: tuple[str, ...]) -> Bead | list[Bead]:
    """Set a bead aside for a person. Without an ID, list those that wait."""
    if bead_id is None:
        return _show(app, [one.bead for one in asking.waiting(app.ctx)])
    bead = asking.ask(app.ctx, bead_id, " ".join(question))
    app.confirm(titled("A person is asked about", bead))
    return bead


@command.add("list", any_of("-s", "--status", metavar="A,B", help="Only these statuses."))
def list_(app: App, status: tuple[str, ...] | None) -> list[Bead]:
    """List the beads that are labelled `human`, each with its question."""
    return _show(app, list(asking.listed(app.ctx, status)))


@command.add(
    "respond",
    bead_argument(),
    argument("words", many=True, metavar="[TEXT]"),
    option("-r", "--response", repeat="join", metavar="TEXT", help="The answer."),
)
def respond(app: App, bead_id: str, words: tuple[str, ...], response: str | None) -> Bead:
    """Answer. Work that was set aside is free to run again, and a bead that is only a question is closed."""
    if bool(words) == (response is not None):
        raise InvalidInput("give the answer once", code="usage", hint=f'bd human respond {bead_id} -r "ANSWER"')
    _warn_if_unlabelled(app, bead_id)
    bead = asking.respond(app.ctx, bead_id, response or " ".join(words))
    app.confirm(titled("Answered and closed" if bead.status == "closed" else "Answered and freed", bead))
    return bead


@command.add("dismiss", bead_argument(), option("--reason", repeat="join", help="Why."))
def dismiss(app: App, bead_id: str, reason: str | None) -> Bead:
    """Close it as not done."""
    _warn_if_unlabelled(app, bead_id)
    bead = asking.dismiss(app.ctx, bead_id, reason or "")
    app.confirm(titled("Dismissed", bead))
    return bead


@command.add("stats")
def stats(app: App) -> Counts:
    """Count them."""
    counts = asking.counts(app.ctx)
    app.show(f"{name.capitalize()}: {count}" for name, count in counts._asdict().items())
    return counts


def _show(app: App, beads: list[Bead]) -> list[Bead]:
    for bead in beads:
        app.show(row(bead) if bead.status == "closed" else waiting_lines(asking.described(app.ctx, bead)))
    is_waiting = any(bead.status != "closed" for bead in beads)
    app.show('Answer with `bd human respond ID -r "ANSWER"`.' if is_waiting else "Nothing waits for a person.")
    return beads


def _warn_if_unlabelled(app: App, bead_id: str) -> None:
    if HUMAN not in (bead := reading.get(app.ctx, bead_id)).labels:
        app.warn(f"{bead.id} does not have the label {HUMAN}")
