"""Fits a bead to the upstream programs that are to import it. Each refuses a whole file over one value."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from bd.ledger.events import digest
from bd.model import stand_ins
from bd.model.config import Config
from bd.model.graph import links, tangles
from bd.model.programs import CLASSIC, DOLT, RUST, Program
from bd.model.upstream import DELETION_FIELDS, FIELD_KINDS
from bd.model.vocabulary import PARENT, STATUSES
from bd.text.jsonl import Json, compact
from bd.text.times import SECOND, format_time, parse_time

TypedEdge = tuple[str, str, str, str, str]  # source, target and type, then the types of the two beads

_TYPE_STAND_INS = {"milestone": "epic", "molecule": "epic", "story": "feature", "docs": "chore"}
_STATUS_STAND_INS = {"active": "open", "done": "deferred", "frozen": "deferred"}
_TITLE_BYTES = 500
_LINE_BYTES = 60_000  # classic reads lines of 64 KiB, and its own export of this one must fit too
_RUST_DESCRIPTION_BYTES = 100 * 1024
_SHORTEST_CUT = 400
_RUST_ID = re.compile(r"[a-z0-9_.-]{1,64}-(?=[^-]{1,40}$)[a-z0-9]+(\.[0-9]+)*")
_RUST_REF = re.compile(r"\S{1,200}")
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")


class Audience:
    """Who is to read an export. What a program has written itself, it evidently accepts; `learn` takes that in.

    `is_guess` says that nobody named the programs, so that any line may show what the whole team accepts.
    """

    def __init__(self, programs: Sequence[Program], config: Config, prefix: str, *, is_guess: bool = False) -> None:
        self.programs = programs
        self.is_guess = is_guess
        self.is_only_dolt = tuple(programs) == (DOLT,)
        self.has_classic = CLASSIC in programs and not is_guess  # for certain
        self._categories = config.custom_statuses
        # Classic reads custom types from the config file, but custom statuses only from its own database.
        custom = config.words("types.custom")
        self._types = {one.name: {*one.types, *custom} for one in programs if one.types is not None}
        self._statuses = {name: {*STATUSES, "tombstone"} for name in self._types}
        self._prefix = prefix
        self._prefixes = {prefix, *(word.rstrip("-") for word in config.words("allowed_prefixes"))}
        self._renames = not is_guess and bool({CLASSIC, RUST} & set(programs))
        self._known_ids: set[str] = set()
        self._takes_long_lines = CLASSIC not in programs
        self._takes_any_ref = RUST not in programs
        self._takes_any_comment_id = not {CLASSIC, RUST} & set(programs)

    def learn(self, record: Json, writer: Program) -> None:
        names = self._types.keys() if self.is_guess else self._types.keys() & {writer.name}
        for name in names:
            self._types[name].add(record["issue_type"])
            self._statuses[name].add(record["status"])
        if self.is_guess or writer in self.programs:
            self._known_ids.add(record["id"])
            self._prefixes.add(record["id"].rpartition("-")[0])
        if self.is_guess:
            self.has_classic |= writer is CLASSIC and CLASSIC in self.programs
            self._renames |= writer is RUST
            self._takes_long_lines |= len(compact(record).encode()) > 2**16
            self._takes_any_ref |= not _RUST_REF.fullmatch(record.get("external_ref", "none"))
            self._takes_any_comment_id |= any(type(one["id"]) is str for one in record.get("comments", ()))

    def keep_renaming(self) -> None:
        """The file has a renamed bead already."""
        self._renames = True

    def refuses_id(self, bead_id: str) -> bool:
        if bead_id in self._known_ids:
            return False
        if RUST in self.programs and not _RUST_ID.fullmatch(bead_id):
            return True
        is_ours = any(bead_id[:place] in self._prefixes for place, sign in enumerate(bead_id) if sign == "-")
        return not is_ours and (CLASSIC in self.programs or RUST in self.programs)

    def is_unusual(self, record: Json) -> bool:
        return self.fitted(record) != record

    def aliases(self, bead_ids: Iterable[str]) -> dict[str, str]:
        """Empty unless it is known to be needed: a teammate who has a bead under its own id would get it twice."""
        prefix = self._prefix.lower() if RUST in self.programs else self._prefix
        refused = filter(self.refuses_id, bead_ids) if self._renames else ()
        return {bead_id: stand_ins.alias_for(bead_id, prefix) for bead_id in refused}

    def fitted(self, record: Json, *, ref_is_taken: bool = False, labels: Iterable[str] = ()) -> Json:
        """The record itself if all accept it. `labels` are to be added."""
        line, added = dict(record), list(labels)
        for field, stand_in in self._stand_ins(record, ref_is_taken).items():
            added.append(stand_ins.label_for(field, stand_in, line.pop(field)))
            if stand_in != "":
                line[field] = stand_in
        if added:
            line["labels"] = sorted({*line.get("labels", ()), *added})
        line["title"] = stand_ins.cut(line["title"], _TITLE_BYTES) if line["title"].strip() else stand_ins.CUT
        line = _consistent(_with_standard_times(line))
        if "comments" in line:
            line["comments"] = [self._comment(comment) for comment in line["comments"]]
        if RUST in self.programs and "description" in line and not (self.is_guess and self._takes_long_lines):
            line["description"] = stand_ins.cut(line["description"], _RUST_DESCRIPTION_BYTES)
        return line if self._takes_long_lines else _shortened(line)

    def _stand_ins(self, record: Json, ref_is_taken: bool) -> Json:
        found: Json = {}
        if any(record["issue_type"] not in known for known in self._types.values()):
            found["issue_type"] = _TYPE_STAND_INS.get(record["issue_type"], "task")
        if any(record["status"] not in known for known in self._statuses.values()):
            found["status"] = _STATUS_STAND_INS.get(self._categories.get(record["status"], ""), "in_progress")
        if not 0 <= record["priority"] <= 4:
            found["priority"] = min(max(record["priority"], 0), 4)
        if ref := record.get("external_ref"):
            must_be_unique = CLASSIC in self.programs or RUST in self.programs
            is_odd = not (self._takes_any_ref or _RUST_REF.fullmatch(ref))
            if (ref_is_taken and must_be_unique) or is_odd or len(ref) > 255:
                found["external_ref"] = ""
        return found

    def _comment(self, comment: Json) -> Json:
        fitted = dict(comment)
        if type(comment["id"]) is not int and not self._takes_any_comment_id:
            fitted["id"] = number_for(comment)
        # Dolt rounds the time, fails to know the comment at the next import, and then refuses its id.
        if DOLT in self.programs and (fraction := (time := parse_time(comment["created_at"])) % SECOND):
            fitted["created_at"] = format_time(time - fraction)
        return fitted


def number_for(comment: Json) -> int:
    """An id for a comment that is its own in every export, and that JavaScript can hold."""
    return int(digest(compact([comment["issue_id"], comment["id"], comment["text"]]).encode())[:13], 16) + 1


def _with_standard_times(record: Json) -> Json:
    def standard(entry: Json, names: Iterable[str]) -> Json:
        odd = (name for name in names if name in entry and not _RFC_3339.fullmatch(entry[name]))
        return entry | {name: format_time(parse_time(entry[name])) for name in odd}

    parts = (name for name in ("dependencies", "comments") if name in record)
    inner = {name: [standard(entry, ["created_at"]) for entry in record[name]] for name in parts}
    return standard(record, (name for name in record if FIELD_KINDS.get(name) == "time")) | inner


def _consistent(line: Json) -> Json:
    """Files in the wild break the rules that tie fields together, and upstream holds an import to them."""
    unwanted = ["estimated_minutes"] if line.get("estimated_minutes", 0) < 0 else []
    if line["status"] == "tombstone":
        line.setdefault("deleted_at", line["updated_at"])
    else:
        unwanted += [*DELETION_FIELDS, *(() if line["status"] == "closed" else ("closed_at",))]
    line["updated_at"] = max(line["updated_at"], line["created_at"], key=parse_time)
    for edge in line.get("dependencies", ()):
        if not isinstance(edge.get("metadata", ""), str):
            edge["metadata"] = compact(edge["metadata"])
    return {name: value for name, value in line.items() if name not in unwanted}


def _size(value: object) -> int:
    """As Go writes it."""
    text = compact(value)
    return len(text.encode()) + 5 * sum(map(text.count, "<>&"))


def _shortened(line: Json) -> Json:
    """Cut the longest texts until the line fits, and failing that leave out the oldest comments."""
    while (excess := _size(line) - _LINE_BYTES) > 0:
        places = [(line, name) for name in stand_ins.TEXTS if name in line]
        places += [(comment, "text") for comment in line.get("comments", ())]
        holder, name = max(places, key=lambda place: len(place[0][place[1]]))
        if (size := len(holder[name].encode())) > 2 * _SHORTEST_CUT:
            holder[name] = stand_ins.cut(holder[name], max(size - max(excess, _SHORTEST_CUT), size // 2))
        elif len(line.get("comments", ())) > 1:
            del line["comments"][: max(min(excess // (4 * _SHORTEST_CUT), len(line["comments"]) - 1), 1)]
        else:
            break
    return line


def is_cut(line: Json, record: Json) -> bool:
    texts = [(line.get(name, "").strip(), record.get(name, "").strip()) for name in stand_ins.TEXTS]
    said = [[comment["text"] for comment in one.get("comments", ())] for one in (line, record)]
    return any(whole and fitted != whole for fitted, whole in texts) or said[0] != said[1]


def loop_edges(edges: Sequence[TypedEdge]) -> set[tuple[str, str, str]]:
    """Classic allows no loop, whatever the types of its edges, but for `relates-to`."""
    directed = [(source, target, kind) for source, target, kind, _, _ in edges if kind != "relates-to"]
    onward = links(edge[:2] for edge in directed)
    found = tangles(onward, lambda bead: onward.get(bead, ()))
    loops = {bead: number for number, loop in enumerate(found) for bead in loop}
    return {edge for edge in directed if edge[0] in loops and loops[edge[0]] == loops.get(edge[1])}


def refused_edges(
    edges: Sequence[TypedEdge], exported: set[str], loops: set[tuple[str, str, str]]
) -> dict[str, list[str]]:
    """By source, the targets of the edges that an import may pass over. Classic puts an epic only below another."""
    return links(
        (source, target)
        for source, target, kind, source_type, target_type in edges
        if (target not in exported and not target.startswith("external:"))
        or (source, target, kind) in loops
        or (kind == PARENT and _is_epic(source_type) and not _is_epic(target_type))
    )


def _is_epic(issue_type: str) -> bool:
    return _TYPE_STAND_INS.get(issue_type, issue_type) == "epic"


def twins(titles: Sequence[tuple[str, str]]) -> set[str]:
    """The ids of the beads that share a title. Classic and `br` take two with equal content for one."""
    counts = Counter(title for _, title in titles)
    return {bead_id for bead_id, title in titles if counts[title] > 1}
