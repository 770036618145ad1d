"""Who an agent is, and its claim on a bead."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from bd.text.jsonl import Json
from bd.text.times import MINUTE, format_time

if TYPE_CHECKING:
    from bd.model.shapes import ClaimJson


class Agent(NamedTuple):
    """A `named` agent gave its own name. Any other is the git user *in one checkout*: two worktrees, two agents.

    Two sessions of a host in that checkout are two agents as well. A session also stands for those it has `inherited`
    from. One without a `session`, such as a person at a terminal, is the same as each of them.
    """

    name: str
    checkout: str = ""
    named: bool = True
    session: str = ""
    inherited: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return self.name if self.named else f"{self.name}@{self.checkout}"

    def same_as(self, other: "Agent") -> bool:
        if self.name != other.name or (self.session and self.is_other_session(other)):
            return False
        return (self.named and other.named) or self.checkout == other.checkout or not (self.checkout and other.checkout)

    def is_other_session(self, other: "Agent") -> bool:
        if not (self.session and other.session) or self.session == other.session:
            return False
        return self.session not in other.inherited and other.session not in self.inherited


class Claim:
    """`confirmed` means exclusive across every clone; otherwise the claim is provisional. Times are microseconds."""

    __slots__ = ("_renewed_at", "confirmed", "holder", "how_lost", "id", "lease", "renewed", "since")

    def __init__(self, stored: Json) -> None:
        self.id: str = stored["id"]
        self.holder = Agent(stored["assignee"], stored["checkout"], stored["named"], stored.get("session", ""))
        self.confirmed: bool = stored["confirmed"]
        self.since: int = stored["since"]
        self.renewed: int = stored["renewed"]
        self._renewed_at: int = stored["renewed_at"]
        self.lease = int(stored["lease"] * MINUTE)
        self.how_lost: Literal["outraced", "taken over", "ended", "reopened"] | None = stored.get("how")

    def last_heard(self, now: int) -> int:
        """When it was last renewed, by the stamp, which corrects a holder's slow clock.

        A stamp far ahead only shows that someone's clock once ran fast. Then the holder's own clock counts.
        """
        return self.renewed if self.renewed <= now + self.lease else self._renewed_at

    @property
    def state(self) -> "Literal['provisional', 'confirmed']":
        return "confirmed" if self.confirmed else "provisional"

    def to_json(self) -> "ClaimJson":
        return {
            "holder": self.holder.name,
            "agent": self.holder.key,
            "state": self.state,
            "since": format_time(self.since),
        }
