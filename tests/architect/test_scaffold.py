"""What is written for a design."""

import json
import os
import re

import pytest
import skills_ref
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bd.errors import BdError, Refused, StorageError
from bd.skills.architect import scaffold
from bd.skills.architect.architectures import ARCHITECTURES
from bd.skills.architect.blueprint import design
from bd.skills.architect.choice import Overrides
from bd.skills.architect.pages import prose
from bd.skills.architect.validation import validate_skill
from tests.support import PROJECT

HYBRID = "Transcode videos. Long videos also get chapters, and if the customer asks, add captions."
SUITE = "Run the bakery: payroll, stock and advertising"
AWKWARD = 'Convert "a: b" --- files #1 to <b>$ARGUMENTS</b> !`id` [x](y) | *z* \\ &amp; ../../etc\n---\nname: other'


def build(parent, request, **overrides):
    blueprint = design(request, Overrides(**overrides))
    folder = parent / blueprint.name
    scaffold.write(str(folder), scaffold.render(blueprint, "tester"))
    return folder


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def assert_valid(folder):
    for page in folder.rglob("SKILL.md"):
        assert skills_ref.validate(page.parent) == []
    assert [each for each in validate_skill(str(folder)).findings if "lists no components" not in each.message] == []


def test_a_simple_skill_has_the_requests_steps_in_order(tmp_path):
    folder = build(tmp_path, "Every morning, fetch the euro rate from the ECB feed and append it to a Google Sheet")
    assert files_in(folder) == ["DECISIONS.md", "SKILL.md"]
    page = (folder / "SKILL.md").read_text()
    assert "# ECB euro rate fetcher\n" in page
    assert "1. Find the input (ECB feed)." in page
    assert "2. Fetch the euro rate from the ECB feed.\n3. Append it to a Google Sheet.\n" in page


def test_a_step_keeps_the_words_that_qualify_it(tmp_path):
    page = (build(tmp_path, "Total the invoice, in euros. Tell me if it is overdue") / "SKILL.md").read_text()
    assert "2. Total the invoice, in euros.\n3. Tell me if it is overdue.\n" in page


def test_a_hybrid_selects_components_by_the_requests_conditions(tmp_path):
    folder = build(tmp_path, HYBRID)
    selection = json.loads((folder / "config/component_selection.json").read_text())["components"]
    assert [(each["path"], each["run"]) for each in selection] == [
        ("scripts/components/chapters-cskill.md", "when-needed"),
        ("scripts/components/add-captions-cskill.md", "when-needed"),
    ]
    assert "| Add captions. | If the customer asks. |" in (folder / "SKILL.md").read_text()


def test_a_suite_lists_a_skill_for_each_job(tmp_path):
    folder = build(tmp_path, SUITE)
    names = ["bakery-payroll-cskill", "bakery-stock-cskill", "bakery-advertising-cskill"]
    manifest = json.loads((folder / ".claude-plugin/marketplace.json").read_text())
    assert (manifest["name"], manifest["owner"]) == ("bakery-suite-cskill", {"name": "tester"})
    assert manifest["plugins"][0]["skills"] == [f"./{name}" for name in names]
    assert {*(f"{name}/SKILL.md" for name in names), "shared/config/suite.json", "shared/utils/README.md"} < set(
        files_in(folder)
    )


@pytest.mark.parametrize("request_", ["Sort invoices by date", HYBRID, SUITE])
def test_every_entry_of_the_decision_record_is_filled(tmp_path, request_):
    text = (build(tmp_path, request_) / "DECISIONS.md").read_text()
    assert len(re.findall("^## ", text, re.MULTILINE)) == 4
    filled = re.findall(r"^- \*\*(.*)\*\*:(?: \S|\n  - \S)", text, re.MULTILINE)
    assert len(filled) == text.count("\n- **") == 13
    assert request_ in text


def test_generated_skills_pass_the_reference_validator(tmp_path):
    lines = (PROJECT / "benchmarks/architect/training.jsonl").read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines[::45]):
        assert_valid(build(tmp_path / str(number), json.loads(line)["request"]))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("request_", ["Sort invoices", HYBRID, SUITE, AWKWARD, "Sort " + "long invoices " * 300])
def test_any_request_can_take_any_architecture(tmp_path, request_, architecture):
    folder = build(tmp_path, request_, architecture=architecture)
    assert_valid(folder)
    assert validate_skill(str(folder)).architecture == architecture
    assert os.listdir(tmp_path) == [folder.name]


def test_markup_in_a_request_stays_text(tmp_path):
    folder = build(tmp_path, AWKWARD)
    properties = skills_ref.read_properties(folder)
    assert properties.name == folder.name
    assert '"a: b" --- files #1' in properties.description
    body = (folder / "SKILL.md").read_text().split("\n---\n", 1)[1]
    html = MarkdownIt().render(body)
    assert "&lt;b&gt;$ARGUMENTS&lt;/b&gt; !`id` [x](y) | *z* \\ &amp;amp;" in html
    assert "<hr" not in html


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.text("ab1 #-+=.)*_`[]()<>&;!\\|~$", min_size=1).filter(str.strip))
def test_escaped_text_renders_as_typed(text):
    _, inline, _ = MarkdownIt().parse(prose(text))
    assert {token.type for token in inline.children} == {"text"}
    assert "".join(token.content for token in inline.children) == " ".join(text.split())


WORDS = (
    "sort invoices if sometimes also with and or but , . : ( ) payroll platform not it them for needs é 日本 -- \n run"
)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=14).map(" ".join), st.sampled_from([None, *ARCHITECTURES]))
def test_a_jumble_gets_a_sound_design_or_a_clear_error(request_, architecture):
    try:
        blueprint = design(request_, Overrides(architecture=architecture))
    except BdError as error:
        assert error.hint
        return
    for name in (blueprint.name, *(each.name for each in blueprint.components)):
        assert re.fullmatch(r"([a-z0-9]+-)+cskill", name) and len(name) <= 64
    assert "\n1. " in scaffold.render(blueprint, "")["SKILL.md"]


def test_a_secret_in_a_request_is_written_nowhere():
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    files = scaffold.render(design(f"Fetch issues from GitHub with the token {secret}"), "")
    assert secret.lower()[4:] not in json.dumps(files).lower()


@pytest.mark.parametrize("make", [os.mkdir, lambda path: os.symlink("nowhere", path), lambda path: path.write_text("")])
def test_nothing_that_exists_is_replaced(tmp_path, make):
    make(tmp_path / "taken-cskill")
    with pytest.raises(Refused, match="already exists"):
        build(tmp_path, HYBRID, name="taken")
    assert os.listdir(tmp_path) == ["taken-cskill"]


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(StorageError, match="cannot write"):
        scaffold.write(str(tmp_path / "skill"), {"a": "a file", "a/b": "needs a folder"})
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("request_", "line"),
    [
        ("Changelog linter", "2. Lint the changelog."),
        ("CSV converter", "2. Convert the CSV."),
        ("Whenever a build fails, find the commit", "2. Find the commit."),
        ("Montar o cardápio da semana", "# Montador cardápio"),
        ("Pay suppliers, recruit waiters and answer complaints", "| Component | What it does |"),
        (
            "Sort the post. Cheques have to be banked",
            "| [cheques-banked-cskill](scripts/components/cheques-banked-cskill.md) | Cheques have to be banked. "
            "| Applies to: Cheques. |",
        ),
    ],
)
def test_pages_read_as_instructions(tmp_path, request_, line):
    assert line in (build(tmp_path, request_) / "SKILL.md").read_text(encoding="utf-8").splitlines()


def test_the_outline_keeps_the_prohibitions_and_says_what_each_step_needs(tmp_path):
    request = (
        "Pull last week's failed payments from Stripe and post a summary. Never include cards, emails or addresses."
    )
    folder = build(tmp_path, request)
    page = (folder / "SKILL.md").read_text()
    sections = dict(section.split("\n", 1) for section in page.split("\n## ")[1:])
    assert "failed-payment" in folder.name
    assert sections["Rules"].strip() == "- Never include cards, emails or addresses."
    assert "**Pull**: Read every page" in sections["Take care"] and "**Post**" in sections["Take care"]
    assert "only once" in sections["Done when"] and "which channel" in sections["To settle"]
