"""What `bd skill validate` finds."""

import json
import shutil

import pytest
import skills_ref

from bd.errors import NotFound
from bd.skills.architect import scaffold
from bd.skills.architect.blueprint import design
from bd.skills.architect.choice import Overrides
from bd.skills.architect.validation import validate_skill

GOOD = "name: tidy\ndescription: Tidies tables.\n"


@pytest.fixture
def skill(tmp_path):
    def write(header=GOOD, body="Do it.\n", encoding="utf-8", newline="\n"):
        (tmp_path / "tidy").mkdir()
        (tmp_path / "tidy/SKILL.md").write_text(f"---\n{header}---\n{body}", encoding=encoding, newline=newline)
        return tmp_path / "tidy"

    return write


@pytest.fixture
def made(tmp_path):
    def make(architecture):
        blueprint = design("Sort invoices", Overrides(architecture=architecture, components=("one", "two")))
        scaffold.write(str(tmp_path / blueprint.name), scaffold.render(blueprint, "tester"))
        return tmp_path / blueprint.name

    return make


def findings(folder):
    return [(each.level, each.message) for each in validate_skill(str(folder)).findings]


@pytest.mark.parametrize(
    ("header", "line", "message"),
    [
        ("name: Tidy\ndescription: x\n", 2, "not a valid name"),
        ("name: ti--dy\ndescription: x\n", 2, "not a valid name"),
        ("name: other\ndescription: x\n", 2, "differs from the folder"),
        ("name: tidy\n", None, "`description` is missing"),
        ("name: tidy\ndescription: ' '\n", 3, "`description` is missing"),
        (f"name: tidy\ndescription: {'x' * 1025}\n", 3, "1,025 characters"),
        ("name: tidy\ndescription: Use when: asked\n", 3, "invalid YAML"),
        ("name: tidy\ndescription: 'a --- b'\n", 3, "inside the front matter"),
        (GOOD + "version: 1\n", 4, "not a key of the format"),
        (GOOD + "metadata: {a: b}\n", 4, "uses `[...]`"),
        (GOOD + f"compatibility: {'x' * 501}\n", 4, "501 characters"),
        ("- tidy\n", 2, "not a mapping"),
    ],
)
def test_what_the_reference_validator_rejects_is_named_with_its_line(skill, header, line, message):
    folder = skill(header)
    [finding] = validate_skill(str(folder)).findings
    assert (finding.level, finding.line) == ("error", line)
    assert message in finding.message
    assert skills_ref.validate(folder) != []


def test_windows_line_ends_and_every_optional_key_are_valid(skill):
    folder = skill(GOOD + "license: MIT\nallowed-tools: Read Bash\nmetadata:\n  version: 1.10\n", newline="\r\n")
    assert findings(folder) == findings(folder / "SKILL.md") == skills_ref.validate(folder) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_the_only_complaint_about_a_good_file(skill, encoding):
    [(level, message)] = findings(skill(encoding=encoding))
    assert level == "error" and "byte-order mark" in message


def test_only_real_links_to_absent_files_are_reported(skill):
    folder = skill(body="[a](SKILL.md#top) [b](https://example.com) `[c](code.md)`\n\n[d](my%20notes.md)\n")
    [finding] = validate_skill(str(folder)).findings
    assert (finding.line, finding.message) == (7, "links to 'my notes.md', which is absent")


def test_a_missing_path_and_a_missing_file_are_told_apart(tmp_path):
    with pytest.raises(NotFound):
        validate_skill(str(tmp_path / "absent"))
    assert findings(tmp_path) == [("error", "is missing")]


def test_a_folder_of_skills_points_to_one_of_them(skill):
    folder = skill()
    [finding] = validate_skill(str(folder.parent)).findings
    assert finding.fix == f"Give one skill's folder, such as {folder}."


@pytest.mark.parametrize(("code", "target"), [(994, None), (995, "hybrid"), (1995, "hybrid"), (1996, "suite")])
def test_a_simple_skill_outgrows_its_architecture_by_size(skill, code, target):
    folder = skill()
    for name in ("scripts", "references"):
        (folder / name).mkdir()
    (folder / "scripts/run.py").write_bytes(b"x = '\xe9'\n\n" * code)
    (folder / "references/manual.md").write_text("Reading.\n" * 5000)
    result = validate_skill(str(folder))
    assert (result.valid, result.lines) == (True, code + 5)
    assert (result.outgrown or {}).get("to") == target


def test_a_hybrid_outgrows_its_architecture_only_beyond_its_band(made):
    folder = made("hybrid")
    for code, target in ((1500, None), (2100, "suite")):
        (folder / "scripts/run.sh").write_text("true\n" * code)
        assert (validate_skill(str(folder)).outgrown or {}).get("to") == target


def test_a_hybrids_selection_must_agree_with_its_files(made):
    folder = made("hybrid")
    (folder / "scripts/components/one-cskill.md").rename(folder / "scripts/components/three.md")
    assert findings(folder)[1:] == [
        ("error", "lists 'scripts/components/one-cskill.md', which is absent"),
        ("warning", "is not listed in config/component_selection.json"),
    ]
    (folder / "config/component_selection.json").write_text("{")
    assert findings(folder)[-1][1].startswith("not JSON")
    (folder / "config/component_selection.json").unlink()
    assert ("error", "says it is hybrid, but the folder is laid out as simple") in findings(folder)


def test_a_suite_is_checked_component_by_component(made):
    folder = made("suite")
    assert validate_skill(str(folder)).components == ["one-cskill", "two-cskill"]
    assert findings(folder / "one-cskill") == []
    (folder / "SKILL.md").unlink()
    shutil.copy(folder / "one-cskill/SKILL.md", folder / "two-cskill/SKILL.md")
    assert findings(folder) == [("error", "the name 'one-cskill' differs from the folder, 'two-cskill'")]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda manifest: manifest.pop("owner"), "owner: Field required"),
        (lambda manifest: manifest["plugins"][0]["skills"].append("./gone"), "lists 'gone', which is absent"),
        (lambda manifest: manifest["plugins"][0]["skills"].append("../"), "'..' is outside the skill"),
    ],
)
def test_a_suites_manifest_is_checked(made, edit, message):
    path = made("suite") / ".claude-plugin/marketplace.json"
    edit(manifest := json.loads(path.read_text()))
    path.write_text(json.dumps(manifest))
    assert findings(path.parent.parent) == [("error", message)]


def test_a_section_of_the_decision_record_is_a_real_heading(made):
    path = made("hybrid") / "DECISIONS.md"
    text = path.read_text()
    path.write_text(text.replace("## Future Evolution", "Future evolution\n---"))
    assert findings(path.parent) == []
    path.write_text(text.replace("## Future Evolution", "```\n## Future Evolution\n```"))
    assert findings(path.parent) == [("warning", "has no section 'Future Evolution'")]


def test_a_decision_record_that_lost_a_section_is_a_warning(made):
    path = made("hybrid") / "DECISIONS.md"
    path.write_text(path.read_text().partition("## Future")[0])
    assert findings(path.parent) == [("warning", "has no section 'Future Evolution'")]
