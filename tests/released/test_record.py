"""The record notices every kind of break, lets every kind of addition pass, and cannot be made to shrink."""

import click
import pytest

from tests.released import record
from tests.released.extend import extend
from tests.released.probes import PROBES, commands, error_codes, outputs
from tests.released.probes.values import Observations


def surface(*lines):
    return record.parse("\n".join([record.HEADING, "", *lines]))


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("a b", "a", "b is gone"),
        ("a : value, repeats", "a : value", "a has lost `repeats`"),
        ("a : =x, =y", "a : =x", "a has lost `=y`"),
        ("a : is string", "a : is null|string", "a has lost `is string`"),
        ("a : is string", "a", "a has lost `is string`"),
        ("a", "a : needed", "a must now be given"),
        ("a : needed", "a b : needed", "b must now be given"),
        ("a", "a b", None),
        ("a : value, needed", "a : value, repeats", None),
        ("a : =x", "a : =x, =y", None),
        ("a : =x", "a", None),
        ("a : is null|string", "a : is string", None),
    ],
)
def test_a_change_is_a_break_only_if_it_could_fail_a_caller(old, new, fault):
    assert record.breaks(surface("it", f"  {old}"), surface("it", f"  {new}")) == ([f"it: {fault}"] if fault else [])


def test_a_real_command_that_loses_a_spelling_is_noticed(world, monkeypatch):
    real = commands.click_commands

    def with_a_poorer_note(group, path=()):
        for words, command in real(group, path):
            if words == ("note",):
                kept = [parameter for parameter in command.params if "--kind" not in parameter.opts]
                command = click.Command("note", params=[*kept, click.Option(["--kind"])])
            if words != ("undefer",):
                yield words, command

    monkeypatch.setattr(commands, "click_commands", with_a_poorer_note)
    found = record.breaks(record.load("commands"), commands.probe(world))
    assert sorted(found) == ["bd note: -k is gone", "bd undefer is gone"]


def test_a_schemas_keys_matter_and_the_names_of_its_definitions_do_not():
    def described(definition, *required):
        row = {"type": "object", "properties": {"id": {"type": "string"}}, "required": required}
        schema = {"type": "array", "items": {"$ref": f"#/$defs/{definition}"}, "$defs": {definition: row}}
        return outputs.surface_of({"list": schema})

    assert record.breaks(described("Row", "id"), described("Line", "id")) == []
    assert record.breaks(described("Row", "id"), described("Row")) == ["list $[]: id has lost `always`"]


def test_a_changed_signature_is_noticed():
    def described(function):
        seen = Observations()
        seen.see_signature("it", "f", function)
        return seen.surface

    old = described(lambda a, b=1: None)
    assert record.breaks(old, described(lambda a, b=1, c=2: None)) == []
    assert record.breaks(old, described(lambda a, *, b=2: None)) == [
        "it.f(...): b has lost `at 1`",
        "it.f(...): b has lost `default 1`",
    ]


def test_only_a_literal_that_is_used_as_a_code_counts_as_one(tmp_path):
    (tmp_path / "errors.py").write_text(
        "class Late(Exception):\n    code = 'late'\n"
        "def fail(message, code='usual'): ...\n"
        "fail('blocked', 'by_place')\n"
        "fail('closed', code='this' if status == 'open' else 'that')\n"
    )
    assert error_codes.codes_in(tmp_path) == {"late", "usual", "by_place", "this", "that"}


def test_extending_adds_and_never_removes(tmp_path):
    path = tmp_path / "part.txt"
    extend(path, surface("it", "  a : =x"))
    extend(path, surface("it", "  a b", "", "other"))
    assert record.parse(path.read_text()) == {"it": [{"a": {"=x"}, "b": set()}], "other": [{}]}
    before = path.read_text()
    with pytest.raises(ValueError, match="it: b is gone"):
        extend(path, surface("it", "  a c", "", "other"))
    assert path.read_text() == before


@pytest.mark.parametrize("part", PROBES)
def test_a_record_reads_back_as_it_was_written(part):
    assert record.render(record.load(part)) == (record.FOLDER / f"{part}.txt").read_text(encoding="utf-8")
