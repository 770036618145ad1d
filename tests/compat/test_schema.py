"""`bd schema` describes what the commands really print."""

import shlex

import jsonschema
import pytest

from bd.cli import outputs
from bd.views.schemas import json_schemas
from tests.compat.schema_sessions import SESSIONS
from tests.compat.upstream import jsonl, record

OUTPUTS, WITHOUT_SCHEMA = outputs.outputs(), outputs.without_schema()
# The names that stand for something other than a command.
OTHER_NAMES = {"error", "agent error", "help", "ready explain", "reflect stats", "route stats"}


def json_schema(name):
    return json_schemas({name: OUTPUTS[name]})[name]


def commands():
    return dict(outputs.commands())


def steps(session):
    for line in session.strip().splitlines():
        typed, _, name = line.lstrip("!").partition(" | ")
        words = shlex.split(typed)
        name = name or (pair if (pair := " ".join(words[:2])) in OUTPUTS else words[0])
        yield words, name, int(line.startswith("!"))


def closed(schema):
    """The schema, refusing any field that it does not name."""
    for shape in (schema, *schema.get("$defs", {}).values()):
        if "properties" in shape:
            shape["properties"].setdefault("schema_version", {"const": 1})
            shape["additionalProperties"] = False
    return schema


def first_id(output):
    rows = output.get("data") if isinstance(output, dict) else output
    row = rows[0] if isinstance(rows, list) and rows and isinstance(rows[0], dict) else {}
    return row.get("message_id") or row.get("id")


@pytest.mark.parametrize("topic", SESSIONS)
def test_real_outputs_fit_and_have_no_undeclared_field(repo, topic):
    repo.configure("gates: {test: 'true', lint: none, typecheck: none}")
    repo.write("edges.jsonl", jsonl({"from": "t-e", "to": "t-c", "type": "related"}))
    repo.write("old.jsonl", jsonl(record("x-1", dependencies=["x-2"]), record("x-2", dependencies=["x-1"])))
    repo.write("plan.md", "## Planned\n")
    repo.write("graph.json", '{"nodes": [{"key": "a", "title": "A"}]}')
    repo.write(".beads/formulas/ship.formula.toml", 'formula = "ship"')
    repo.write("Makefile", "test:\n\ttrue\n")
    repo.write("broken/SKILL.md", "---\nname: Another Name\n---\n")
    repo.git("commit", "-q", "--allow-empty", "-m", "Some work (t-named)")
    last = None
    for words, name, code in steps(SESSIONS[topic]):
        result = repo.run(*(last if word == "{last}" else word for word in words), "--json")
        assert result.code == code and result.json, (words, result.out, result.err)
        # A failure may add fields of its own.
        schema = json_schema(name) if code else closed(json_schema(name))
        errors = [
            error.message[-300:]
            for top in jsonschema.Draft202012Validator(schema).iter_errors(result.json)
            for error in top.context or [top]
        ]
        assert not errors, (words, errors)
        last = first_id(result.json) or last


def test_every_schema_is_checked_against_a_real_output():
    assert {name for session in SESSIONS.values() for _, name, _ in steps(session)} == OUTPUTS.keys()


def test_every_command_has_a_schema_or_a_reason_for_none():
    assert commands().keys() == (OUTPUTS.keys() - OTHER_NAMES) | WITHOUT_SCHEMA.keys()
    assert not OUTPUTS.keys() & WITHOUT_SCHEMA.keys()


@pytest.mark.parametrize("tracked", [True, False], ids=["in a tracker", "outside one"])
def test_every_command_prints_one_json_value_whatever_it_is_given(world, tracked):
    folder = world.project() if tracked else world.folder("empty")
    failure = jsonschema.Draft202012Validator({"anyOf": [json_schema("error"), {"required": ["ok", "error"]}]})
    # Without -o, `export` prints JSON Lines; outside a tracker, `prime` is silent. `init` would make one.
    names = commands().keys() - WITHOUT_SCHEMA.keys() - {"export"} - (set() if tracked else {"prime", "init"})
    for name in sorted(names):
        for given in ([], ["t-absent"], ["t-absent", "t-other"], ["--no-such-flag"]):
            result = folder.run(*name.split(), *given, "--json")
            assert result.out, (name, given, result.err)
            output = result.json
            if result.code:
                assert result.code == 1 and result.err, (name, given)
                assert failure.is_valid(output) or name in ("doctor", "recall", "forget", "kv get"), (
                    name,
                    given,
                    output,
                )


def test_the_command_prints_valid_schemas_or_says_why_not(world):
    folder = world.folder("no-tracker")
    schemas = folder.json("schema")
    assert schemas.keys() == OUTPUTS.keys()
    assert folder.json("schema", "agent", "send") == schemas["agent send"]
    for name in ("route", "agent send", "setup"):
        jsonschema.Draft202012Validator.check_schema(schemas[name])
    assert "bare id" in folder.fails("schema", "q")["error"]
    assert "slot show" in folder.fails("schema", "slot")["hint"]


def test_a_schema_refuses_a_wrong_shape(repo):
    schema = repo.json("schema", "view")
    jsonschema.Draft202012Validator.check_schema(schema)
    shown = repo.show(repo.create("A"))
    validator = jsonschema.Draft202012Validator(schema)
    assert validator.is_valid([shown])
    assert not any(validator.is_valid([shown | wrong]) for wrong in ({"labels": None}, {"priority": "2"}))
    assert "`ready`" in repo.fails("schema", "redy")["hint"]
