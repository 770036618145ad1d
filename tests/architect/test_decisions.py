"""Which architecture a request gets, and why."""

import json
import re

import pytest

from bd.errors import InvalidInput, LimitExceeded
from bd.skills.architect.blueprint import design
from bd.skills.architect.choice import Overrides
from bd.skills.architect.reading import UnclearRequest
from tests.support import PROJECT, SAMPLES, needs_samples

ONE_JOB = "Strip the tracking codes out of links"


@pytest.mark.parametrize(
    ("request_", "architecture"),
    [
        ("Open the log, count the errors per host, sort them and print a table", "simple"),
        ("Pull the name, price, vendor and delivery date out of each receipt", "simple"),
        ("If the queue is stuck, text me", "simple"),
        ("Check the certificate, and if it has expired, email me", "simple"),
        ("Export the orders from our sales platform", "simple"),
        ("No plugins or extras, just count the words in a file", "simple"),
        ("I run a florist business. Rename the delivery photos by date", "simple"),
        ("List the outdated plugins and update the modules", "simple"),
        ("Total the invoice and text it to me, in euros", "simple"),
        ("Generate README", "simple"),
        ("Somar as horas da planilha e enviar o total", "simple"),
        ("Draft the agenda, and now and then book a room", "hybrid"),
        ("Draft the agenda. Offsite meetings need a travel plan", "hybrid"),
        ("Draft the agenda; in December, add a budget", "hybrid"),
        ("Draft the agenda. It could also book a room", "hybrid"),
        ("Draft the agenda, with translation for visitors", "hybrid"),
        ("Sometimes I want a glossary, but mainly I translate manuals", "hybrid"),
        ("Fetch tickets from Jira, GitHub and Zendesk, and merge them", "hybrid"),
        ("Redigir a pauta e, de vez em quando, reservar a sala", "hybrid"),
        ("Pay suppliers, recruit waiters and answer complaints", "suite"),
        ("Look after the payroll, the stock and the advertising", "suite"),
        ("Legal wants clause checks and marketing wants slogans", "suite"),
        ("Automate our whole dealership", "suite"),
        ("Pagar fornecedores, contratar garçons e divulgar eventos", "suite"),
    ],
)
def test_structure_decides(request_, architecture):
    assert design(request_).architecture == architecture


@pytest.mark.parametrize("name", ["check-b.jsonl", "check-a.jsonl"])
def test_the_check_sets_are_mostly_right(name):
    lines = (PROJECT / "benchmarks/architect" / name).read_text(encoding="utf-8").splitlines()
    right = 0
    for row in map(json.loads, lines):
        try:
            right += design(row["request"]).architecture == row["architecture"]
        except UnclearRequest:
            continue
    assert len(lines) >= 45
    assert right / len(lines) >= 0.8


@needs_samples
def test_the_examples_of_the_specification_get_its_answers():
    spec = (SAMPLES / "spec/skill-architecture.md").read_text(encoding="utf-8")
    lists = re.findall(r'\*\*Examples:\*\*\n((?:- ".*"\n)+)', spec)
    expected = {
        request: architecture
        for architecture, block in zip(("simple", "suite", "hybrid"), lists, strict=True)
        for request in re.findall('"(.*)"', block)
    }
    for request, verdict in re.findall(r'\*\*User Input:\*\* "([^"]*)".*?\*\*Decision:\*\* (\w+)', spec, re.DOTALL):
        expected[request] = {"Complex": "suite"}.get(verdict, verdict.lower())
    assert len(expected) == 14
    assert {request: design(request).architecture for request in expected} == expected
    assert [len(design(request).components) for request in list(expected)[-3:]] == [0, 4, 2]

    names = dict(re.findall(r'# "(.*)" → "(.*)"', spec))
    assert len(names) == 3
    assert {request: design(request).name for request in names} == names


def test_indicators_come_from_the_request():
    found = design("Read the supplier CSV, convert it to a PDF report, and sometimes translate the summary").to_json()
    assert found["indicators"] == {
        "objectives": ["Read the supplier CSV"],
        "workflow": "branching",
        "sources": ["supplier CSV"],
        "outputs": ["PDF report"],
        "domains": ["supply"],
        "optional": ["translate the summary"],
        "lines": 1175,
        "lines_basis": "1 job at 500 + 1 further step at 75 + 1 component selector at 200 + 1 optional part at 400",
        "team": False,
    }
    assert [step["answer"] for step in found["path"]] == [False, True]
    assert found["reasons"] == ["“sometimes” marks “translate the summary” as optional."]
    assert set(found["rejected"]) == {"simple", "suite"}


@pytest.mark.parametrize(
    ("lines", "architecture"), [(999, "simple"), (1000, "hybrid"), (2000, "hybrid"), (2001, "suite")]
)
def test_a_given_size_moves_one_job_through_the_bands(lines, architecture):
    assert design(ONE_JOB, Overrides(lines=lines)).architecture == architecture


def test_a_team_tips_several_jobs_into_a_suite_but_not_one_job():
    related = "Write release notes. Separately, review commits"
    assert design(related).architecture == "hybrid"
    assert design(related, Overrides(team=True)).architecture == "suite"
    assert design(ONE_JOB, Overrides(team=True)).architecture == "simple"


def test_given_components_replace_the_derived_ones():
    blueprint = design(ONE_JOB, Overrides(components=("Short Links: follow redirects", "report")))
    assert blueprint.architecture == "hybrid"
    assert [(each.name, each.purpose) for each in blueprint.components] == [
        ("short-links-cskill", "follow redirects"),
        ("report-cskill", "report"),
    ]
    with pytest.raises(InvalidInput, match="no components"):
        design(ONE_JOB, Overrides(components=("report",), architecture="simple"))


def test_a_chosen_architecture_keeps_the_requests_answer_on_record():
    found = design(ONE_JOB, Overrides(architecture="suite")).to_json()
    assert found["reasons"] == ["It was chosen with --architecture."]
    assert "The request alone points to it" in found["rejected"]["simple"]
    assert set(found["rejected"]) == {"simple", "hybrid"}


def test_one_job_stays_simple_however_many_steps_it_has():
    blueprint = design(
        "Open the file, trim it, sort it, filter it, round it, total it, format it, sign it, zip it and send it"
    )
    assert (blueprint.architecture, len(blueprint.steps)) == ("simple", 10)


def test_a_list_numbered_along_one_line_keeps_its_first_job():
    components = design("1. payroll 2. fleet servicing 3. tender writing").components
    assert [each.purpose for each in components] == ["payroll", "fleet servicing", "tender writing"]


def test_a_field_with_no_listed_jobs_gets_components_marked_as_guesses():
    components = design("A recruiting platform").components
    assert "recruiting-onboarding-cskill" in [each.name for each in components]
    assert all(each.suggested for each in components)


@pytest.mark.parametrize(
    "request_",
    ["", "  \n", "?!", "12345", "asdf qwer zxcv", "do something useful", "make a skill", "invoices", "help", "🙂🙂",
     "Make it better", "lorem ipsum dolor sit amet", "faça alguma coisa", "the and of",
     "blorp zingle", "asdf qwer", "test", "test test", "no", "if", "sometimes"],
)  # fmt: skip
def test_a_request_that_says_nothing_gets_a_question(request_):
    with pytest.raises(UnclearRequest, match=r"\?$"):
        design(request_)


def test_runaway_requests_are_refused():
    with pytest.raises(InvalidInput, match="limit is 10,000"):
        design("sort files " * 1000)
    with pytest.raises(LimitExceeded, match="at most 30"):
        design(ONE_JOB, Overrides(components=tuple(f"part {n}" for n in range(31))))


@pytest.mark.parametrize(
    ("request_", "name"),
    [
        ("Pull totals from Stripe", "stripe-totals-puller-cskill"),
        ("Please write a skill that validates invoices", "invoice-validator-cskill"),
        ("Crop, resize and compress photos", "photo-cropper-cskill"),
        ("Our release notes are late. Draft them from the commits", "release-note-drafter-cskill"),
        ("Traduzir petições judiciais", "tradutor-peticoes-judiciais-cskill"),
        ("Sort Smørrebrød menus", "smorrebrod-menu-sorter-cskill"),
        ("Customers misspell their town. Correct the spelling of invoices", "invoice-spelling-corrector-cskill"),
        ("Could you put together something that validates invoices?", "invoice-validator-cskill"),
        ("Automate my bookshop", "bookshop-suite-cskill"),
        ("Detect intrusions, patch the fleet and train employees", "intrusions-fleet-employees-suite-cskill"),
        ("Run the bakery: payroll, stock and advertising", "bakery-suite-cskill"),
    ],
)
def test_names_describe_the_job(request_, name):
    assert design(request_).name == name


@pytest.mark.parametrize(
    ("given", "name"),
    [("../../Évil Name", "evil-name-cskill"), ("tidy-cskill", "tidy-cskill"), ("x" * 90, "x" * 57 + "-cskill")],
)
def test_a_given_name_is_brought_within_the_rules(given, name):
    assert design(ONE_JOB, Overrides(name=given)).name == name


def test_components_avoid_each_others_names_and_those_of_existing_skills():
    blueprint = design(ONE_JOB, Overrides(architecture="suite", components=("a", "A", "b")), taken={"b-cskill"})
    assert [each.name for each in blueprint.components] == ["a-cskill", "a-2-cskill", "b-2-cskill"]
