"""Files as people save them, files past the limits, and files of noise."""

import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bd.errors import BdError
from bd.interop.merging import merge_files
from bd.model.upstream import ALIASES, FIELD_KINDS
from bd.text import limits
from bd.tracker.exporting import export_lines
from bd.tracker.importing import import_data
from tests.compat.upstream import LIVE, comment, edge, files_of, ids, jsonl, parse, record

CLEAN = jsonl(
    record("up-1", title="Café 日本語 \u2028 🎉", status="in_progress", labels=["a"], comments=[comment("one\ntwo")]),
    record("up-2", issue_type="bug", dependencies=[edge("up-2", "up-1")]),
)
CONFIG = "# café\nissue-prefix: web\ncreate:\n  require-description: true\n"
SAVED = {
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}
SPELLED = {
    "key case": ('"status"', '"Status"'),
    "camel case": ('"updated_at"', '"updatedAt"'),
    "padded id": ('"up-1"', '" up-1 "'),
    "value case": ('"in_progress"', '"In Progress"'),
    "type case": ('"bug"', '"BUG"'),
    "edge case": ('"blocks"', '"Blocks"'),
    "priority": ('"priority": 2', '"priority": "P2"'),
    "named month": ("2025-01-02T00:00:00Z", "Jan 2, 2025"),
    "slashes": ("2025-01-02T00:00:00Z", "2025/01/02 00:00"),
}


def read_both_ways(world, data):
    live, target = world.folder("live"), world.folder("target")
    live.write(LIVE, data)
    target.write(".beads/config.yaml", "")
    target.bd("import", "-", stdin=data)
    results = [folder.run("export") for folder in (live, target)]
    assert [result.err for result in results] == ["", ""]
    return [parse(result.out.replace(".000000Z", "Z")) for result in results]


@pytest.mark.parametrize("form", [*SAVED, *SPELLED])
def test_a_tracker_reads_the_same_however_it_was_saved(world, form):
    expected = parse(CLEAN)
    expected[0]["comments"][0]["issue_id"] = "up-1"
    data = SAVED[form](CLEAN) if form in SAVED else CLEAN.replace(*SPELLED[form]).encode()
    assert data != CLEAN.encode() and read_both_ways(world, data) == [expected, expected]


@pytest.mark.parametrize("form", SAVED)
def test_a_config_reads_and_edits_the_same_however_it_was_saved(world, form):
    folder = world.folder("plain")
    folder.write(".beads/config.yaml", SAVED[form](CONFIG))
    assert "description" in folder.fails("create", "A")["error"]
    folder.bd("config", "set", "actor", "ana")
    assert folder.json("config", "list") == {
        "actor": "ana",
        "create.require-description": "true",
        "issue-prefix": "web",
    }
    assert "# café" in (folder.path / ".beads/config.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (jsonl(record("up-3", due_at="01/02/2025")).encode(), "which number is the day"),
        (jsonl(record("up-3", title="Café")).encode("cp1252"), "not UTF-8"),
        (b'{"id": "up-3", "metadata": ' + b"[" * 100_000, "nested deeper"),
        (b'{"id": "up-3", "metadata": ' + b"[" * 99 + b"]" * 99 + b"}", "nested deeper"),
    ],
    ids=["ambiguous date", "code page", "runaway nesting", "nesting that an event would push over"],
)
def test_a_line_that_would_need_a_guess_is_named_and_the_rest_works(repo, line, cause):
    repo.write(LIVE, CLEAN.encode() + line)
    result = repo.run("list", "--json")
    assert sorted(ids(result.json)) == ["up-1", "up-2"] and "issues.jsonl:3: " in result.err and cause in result.err
    assert cause in repo.fails("import", "-", stdin=line)["error"]


def test_input_past_a_limit_is_refused_with_nothing_written(repo, monkeypatch):
    bead = repo.create("A")
    before = files_of(repo)
    large = "x" * (limits.FIELD_BYTES + 1)
    assert "16 MiB" in repo.fails("update", bead, "--stdin", stdin=large)["error"]
    assert "500" in repo.fails("create", "x" * 501)["error"]
    assert "nested deeper" in repo.fails("update", bead, "--metadata", "[" * 5000)["error"]
    monkeypatch.setattr(limits, "LINE_BYTES", 1 << 20)
    for size in (limits.LINE_BYTES, limits.LINE_BYTES - 200):  # the second fits a line, but its event would not
        assert (
            "stdin:2" in repo.fails("import", "-", stdin=jsonl(record("x-1"), record("x-2", notes="x" * size)))["error"]
        )
    assert files_of(repo) == before


@pytest.mark.parametrize(
    "yaml",
    ["a: " + "[" * 5000, "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))],
    ids=["nesting", "aliases"],
)
def test_a_runaway_config_is_refused(repo, yaml):
    repo.configure(yaml)
    assert "config.yaml" in repo.fails("ready")["error"]


def test_a_chain_ten_thousand_deep_works(world):
    folder = world.folder("plain")
    last = 10_000
    folder.write(LIVE, jsonl({"id": "c-0"}, *({"id": f"c-{n + 1}", "dependencies": [f"c-{n}"]} for n in range(last))))
    assert ids(folder.json("ready")) == ["c-0"]
    assert len(folder.bd("dep", "tree", f"c-{last}", "--max-depth", 20_000).splitlines()) == last + 1
    assert folder.fails("dep", "add", "c-0", f"c-{last}")["code"] == "cycle"
    assert len(folder.json("delete", "c-0", "--cascade")["would_delete"]) == last + 1


WORDS = [
    "a",
    "b",
    "closed",
    "tombstone",
    "memory",
    "2025-01-01T00:00:00Z",
    "0001-01-01",
    "9999-12-31T23:59:59Z",
    "{",
    "²",
]
OTHER_KEYS = "_type key value bd_origin depends_on_id text author number updatedAt state url assignees milestone Title"
KEYS = st.sampled_from([*FIELD_KINDS, *(name for names in ALIASES.values() for name in names), *OTHER_KEYS.split()])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=4,
)
LINES = st.builds(
    lambda start, noise: json.dumps(start | noise).encode(),
    st.sampled_from([record("a"), record("a", updated_at="2025-05-05"), {"id": "b"}, {"number": 1, "title": "t"}]),
    st.dictionaries(KEYS, VALUES, max_size=3),
)
FILES = st.lists(LINES | LINES | st.binary(max_size=12), max_size=4).map(b"\n".join)


def test_any_file_is_imported_or_named_and_what_comes_out_reads_again(world):
    folder = world.folder("plain")
    folder.write(".beads/config.yaml", "")
    tracker = folder.tracker()
    runs = iter(range(10**6))

    @settings(derandomize=True, database=None, deadline=None, max_examples=120)
    @given(FILES, FILES)
    def check(data, other):
        merged = merge_files(b"", data, other)
        assert merged == merge_files(merged, merged, merged) or b"\0" in merged or b"\r" in merged
        unique = f'"id": "r{next(runs)}'.encode()
        try:
            report = import_data(tracker.context, [(data.replace(b'"id": "', unique), "fuzz")], skip_damaged=True)
        except BdError as error:
            assert error.message.startswith("fuzz:")
            return
        export = "".join(export_lines(tracker.context, everything=True, only=report.changed)).encode()
        again = import_data(tracker.context, [(export, "export")], dry_run=True)
        assert (again.changed, again.left_out) == ([], [])

    check()
