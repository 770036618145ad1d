"""The agents that the tracker knows of: registered, adopted from upstream, or simply seen at work."""

from typing import NotRequired, TypedDict

from bd.agents import liveness, reservations, stored
from bd.errors import InvalidInput, NotFound
from bd.model.bead import Bead
from bd.model.claim import Agent
from bd.model.record import Record
from bd.model.shapes import ClaimJson
from bd.model.vocabulary import AGENT_LABEL, Time
from bd.tracker import leases
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction

SPACE = "agent"
BEADBOARD_PREFIX = "bb-"


class Holding(ClaimJson):
    id: str
    lease_ends_at: Time | None


class ProfileJson(TypedDict):
    agent_id: str
    display_name: str
    role: str
    status: str
    created_at: Time | None
    last_seen_at: Time | None
    version: int
    registered: bool
    liveness: str
    holds: list[Holding]
    reserves: list[str]
    rig: NotRequired[str]
    role_type: NotRequired[str]
    current_task: NotRequired[str]


class Profile:
    """One name, with all that it holds. `bead` is the issue that stands for it, where upstream's tools made one."""

    def __init__(self, name: str, record: Record | None = None, bead: Bead | None = None) -> None:
        self.name = name
        self.record = record
        self.bead = bead
        self.held: list[Bead] = []
        self.reserved: list[reservations.Reservation] = []
        self.lease_ends: dict[str, int] = {}
        self.last_seen = 0
        self.silence = 0

    def upstream(self, field: str) -> str:
        return stored.text(self.bead.record, field) if self.bead else ""

    def _own(self, field: str) -> str:
        return stored.text(self.record.fields, field) if self.record else ""

    @property
    def registered(self) -> bool:
        return bool(self.bead or self._own("role"))

    @property
    def display_name(self) -> str:
        return self._own("display") or self.upstream("title").removeprefix("Agent: ") or self.name

    @property
    def role(self) -> str:
        labelled = [label[5:] for label in self.bead.labels if label.startswith("role:")] if self.bead else []
        return self._own("role") or next(iter(labelled), "") or self.upstream("role_type")

    @property
    def state(self) -> str:
        return self.upstream("agent_state") or self._own("state") or ("working" if self.held else "idle")

    @property
    def liveness(self) -> str:
        return liveness.grade(self.silence)

    def to_json(self) -> ProfileJson:
        starts = [self.record and self.record.created, self.bead and self.bead.instant("created_at")]
        starts += [bead.claim.since for bead in self.held if bead.claim]
        shown: ProfileJson = {
            "agent_id": self.name,
            "display_name": self.display_name,
            "role": self.role,
            "status": self.state,
            "created_at": stored.shown_time(min((t for t in starts if isinstance(t, int)), default=self.last_seen)),
            "last_seen_at": stored.shown_time(self.last_seen),
            "version": 1,
            "registered": self.registered,
            "liveness": self.liveness,
            "holds": [
                {"id": bead.id, **claim.to_json(), "lease_ends_at": stored.shown_time(self.lease_ends[bead.id])}
                for bead in self.held
                if (claim := bead.claim)
            ],
            "reserves": [one.scope for one in self.reserved],
        }
        if rig := self.upstream("rig"):
            shown["rig"] = rig
        if role_type := self.upstream("role_type"):
            shown["role_type"] = role_type
        if task := (self.held[0].id if self.held else self.upstream("hook_bead")):
            shown["current_task"] = task
        return shown


def check_id(name: str) -> str:
    """The ids that BeadBoard accepts. Only registering insists on them: a git user's name is an agent's too."""
    groups = name.split("-")
    if not (3 <= len(name) <= 48 and name.isascii() and name == name.lower() and all(map(str.isalnum, groups))):
        raise InvalidInput(
            f"invalid agent id {name[:100]!r}",
            code="INVALID_AGENT_ID",
            hint="Use 3 to 48 lower-case letters and digits, joined by single hyphens, as in silver-fox.",
        )
    return name


def _is_agent(bead: Bead) -> bool:
    return bead.issue_type == "agent" or AGENT_LABEL in bead.labels


def _name_of(bead: Bead) -> str:
    """BeadBoard files the agent `fox` as `bb-fox`."""
    return bead.id.removeprefix(BEADBOARD_PREFIX)


def _filled(ctx: Context, profile: Profile, in_force: list[reservations.Reservation]) -> Profile:
    name, record, bead = profile.name, profile.record, profile.bead
    held = ctx.beads.held_under(name)
    claims = {one.id: one.claim for one in held if one.claim}
    profile.held = sorted(held, key=lambda one: -claims[one.id].since)
    profile.lease_ends = {bead_id: leases.lease_end(ctx, claim) for bead_id, claim in claims.items()}
    profile.reserved = [one for one in in_force if one.holder.name == name]
    selves = [Agent(name), Agent(name, ctx.agent.checkout, named=False)]
    selves += [claim.holder for claim in claims.values()] + [one.holder for one in profile.reserved]
    signs = [leases.last_seen(ctx, agent) or 0 for agent in {agent.key: agent for agent in selves}.values()]
    signs += [claim.last_heard(ctx.now()) for claim in claims.values()] + [one.renewed for one in profile.reserved]
    if record:
        signs.append(record.updated)
    if bead:
        signs.append(stored.instant(bead.record, "last_activity") or bead.instant("updated_at") or 0)
    profile.last_seen = max(signs)
    profile.silence = max(ctx.now() - profile.last_seen, 0)
    return profile


def everyone(ctx: Context) -> list[Profile]:
    """Agents on record and holders of claims, by name."""
    records = {record.key: record for record in ctx.records.list(SPACE)}
    beads = {_name_of(bead): bead for bead in ctx.beads.standing_for_agents(AGENT_LABEL)}
    holders = (bead.assignee for bead in ctx.beads.held())
    in_force = reservations.standing(ctx)
    names = {*records, *beads, *holders, *(one.holder.name for one in in_force)}
    return [_filled(ctx, Profile(name, records.get(name), beads.get(name)), in_force) for name in sorted(names)]


def find(ctx: Context, name: str) -> Profile | None:
    """None for a name that has left no trace, which is most likely a typing mistake."""
    ctx.replica.refresh()
    bead = next(filter(_is_agent, ctx.beads.load([name, BEADBOARD_PREFIX + name])), None)
    name = _name_of(bead) if bead else name
    profile = _filled(ctx, Profile(name, ctx.records.get(SPACE, name), bead), reservations.standing(ctx))
    if profile.last_seen or bead or name == ctx.actor:
        return profile
    if name and (worked := ctx.beads.last_worked_on_by(name)) is not None:
        profile.last_seen, profile.silence = worked, max(ctx.now() - worked, 0)
        return profile
    return None


def require(ctx: Context, name: str, *, code: str = "AGENT_NOT_FOUND") -> Profile:
    if profile := find(ctx, name):
        return profile
    from bd.model.values import did_you_mean

    guess = did_you_mean(name, [known.name for known in everyone(ctx)])
    hint = f"{guess}`bd agent list` shows the agents, `bd sync` fetches others', and `bd agent register` adds one."
    raise NotFound(f"no agent is called {name[:100]!r}", code=code, hint=hint)


def stage_introduction(tx: Transaction) -> None:
    """Put the acting agent on record the first time, so that agents in other clones can address it."""
    if tx.records.get(SPACE, tx.actor) is None:
        tx.change.put(SPACE, tx.actor, {})
