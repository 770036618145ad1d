"""The model, and that every stated reason is what decided."""

import json
import math
import re
import runpy

import pytest
from markdown_it import MarkdownIt

from bd.skills.architect import scaffold
from bd.skills.architect.architectures import ARCHITECTURES
from bd.skills.architect.blueprint import design
from bd.skills.architect.choice import Overrides, choose
from bd.skills.architect.reading import read
from bd.skills.architect.weighing import BIAS, evidence_in, shipped_weights, weigh
from tests.support import PROJECT

DATA = PROJECT / "benchmarks/architect"
THREE_PARTS = "Clean the survey. Weight the answers, plot the trends"
ONE_JOB = "Strip the tracking codes out of links"
TWO_JOBS = "Write release notes. Separately, review commits"
MODELS_REASON = re.compile(
    r"The model gives (\w+) (.+?); against (\w+) it starts at (\S+), and what added most was (.+)"
)


def always(architecture):
    return {BIAS: [300 if each == architecture else 0 for each in ARCHITECTURES]}


def requests(name):
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["request"] for line in lines]


def log_odds(evidence, first, second):
    probabilities = weigh(evidence, shipped_weights()).probabilities
    return math.log(probabilities[first] / probabilities[second])


def cited(text):
    return {words: float(margin) for words, margin in re.findall(r"(?:^|, )(.+?) \((\+\d+\.\d\d)\)", text)}


@pytest.fixture(scope="module")
def designs():
    return [design(request) for request in requests("training.jsonl")[::3]]


def test_the_shipped_weights_are_what_training_gives():
    train = runpy.run_path(str(DATA / "train.py"))
    fitted, shipped = train["fit"](train["examples"](train["TRAINING"])), shipped_weights()
    assert set(fitted) == set(shipped), "run benchmarks/architect/train.py"
    # Another processor may round a weight the other way.
    assert max(abs(a - b) for name in fitted for a, b in zip(fitted[name], shipped[name], strict=True)) <= 2


def test_no_measured_request_is_trained_on():
    assert not set(requests("training.jsonl")) & {*requests("check-a.jsonl"), *requests("check-b.jsonl")}


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_where_the_model_decides_the_reason_says_so(architecture):
    choice = choose(read(THREE_PARTS), Overrides(), always(architecture))
    assert choice.architecture == architecture
    assert choice.reason.startswith(f"The model gives {architecture} 91%;")
    assert list(choice.rejected.values()) == ["The model gives it 5%."] * 2


def test_the_models_figures_are_those_that_it_computed(designs):
    stated = [(each, match) for each in designs if (match := MODELS_REASON.fullmatch(each.choice.reason))]
    assert len(stated) > 250
    for blueprint, match in stated:
        first, share, second, head_start, heaviest = match.groups()
        evidence = evidence_in(blueprint.reading)
        probabilities = weigh(evidence, shipped_weights()).probabilities
        assert first == blueprint.architecture == max(probabilities, key=probabilities.get)
        assert float(share.removeprefix("over ").rstrip("%")) == pytest.approx(100 * probabilities[first], abs=1)
        assert log_odds({}, first, second) == pytest.approx(float(head_start))

        lead, effects = log_odds(evidence, first, second), {}
        for words in set(evidence.values()):
            without = {feature: each for feature, each in evidence.items() if each != words}
            effects[words] = lead - log_odds(without, first, second)
        margins = cited(heaviest)
        assert margins == pytest.approx({words: effects.pop(words) for words in margins})
        assert max(effects.values()) <= min(margins.values(), default=0) + 1e-9


def test_deleting_a_cited_word_from_the_request_costs_what_was_stated():
    request = "Run the hostel: payroll, flour stock and advertising"
    first, _, second, _, heaviest = MODELS_REASON.fullmatch(design(request).choice.reason).groups()
    before, after = (
        log_odds(evidence_in(read(text)), first, second) for text in (request, request.replace(" hostel", ""))
    )
    assert before - after == pytest.approx(cited(heaviest)["“hostel”"])


def test_reasons_quote_the_request_and_agree_with_what_was_read(designs):
    for blueprint in designs:
        found = blueprint.to_json()
        *earlier, last = found["path"]
        assert last["answer"] and not any(step["answer"] for step in earlier)
        assert [reason.lower() for reason in found["reasons"]] == [f"{last['because']}.".lower()]
        for quoted in re.findall("“(.*?)”", last["because"]):
            assert quoted.lower() in found["request"].lower()
        for part in re.findall("marks “(.*?)” as optional", last["because"]):
            assert any(part in optional for optional in found["indicators"]["optional"])
        for count in re.findall(r"(\d+) optional part", last["because"]):
            assert int(count) == len(found["indicators"]["optional"])


def test_what_was_read_does_not_depend_on_what_is_chosen():
    found = [design(THREE_PARTS, Overrides(architecture=each, lines=900)).to_json() for each in ARCHITECTURES]
    assert found[0]["indicators"] == found[1]["indicators"] == found[2]["indicators"]
    assert [len(each["components"]) for each in found] == [0, 1, 3]


@pytest.mark.parametrize(
    ("request_", "overrides", "architecture", "reason"),
    [
        ("Sort invoices and optionally print them", {}, "hybrid", "“optionally” marks “print them” as optional."),
        ("Legal wants checks and sales wants quotes", {}, "suite", "The request lists the needs of legal and sales."),
        ("Everything for a florist", {}, "suite", "The request opens by asking for “Everything for”."),
        ("Fetch tickets from Jira, GitHub and Zendesk", {}, "hybrid", "It reads Jira, GitHub, Zendesk."),
        (TWO_JOBS, {}, "hybrid", "“Separately” sets two jobs apart, with no team and no second field."),
        (TWO_JOBS, {"team": True}, "suite", "“Separately” sets two jobs apart, and a team will maintain it."),
        (ONE_JOB, {"lines": 1500}, "hybrid", "The size is given as 1,500 lines."),
        (ONE_JOB, {"lines": 2500}, "suite", "The size is given as 2,500 lines."),
        (ONE_JOB, {"components": ("report",)}, "hybrid", "--component names 1 part."),
    ],
)
def test_a_rule_that_overrides_the_model_is_named_and_the_model_is_not_hidden(
    request_, overrides, architecture, reason
):
    choice = choose(read(request_), Overrides(**overrides), always("simple"))
    assert (choice.architecture, choice.reason) == (architecture, reason)
    assert choice.rejected["simple"].endswith("The model gives it 91%.")


def test_one_department_named_twice_is_not_several():
    reading = read("Sales wants a list of deals. Sales needs a total")
    assert choose(reading, Overrides(), always("simple")).architecture == "simple"


def test_a_given_size_keeps_the_jobs_of_one_field_in_one_skill():
    choice = choose(read("Send invoices, chase debts and pay bills"), Overrides(lines=800), always("suite"))
    assert choice.architecture == "hybrid"
    assert choice.reason.startswith("The model ranks suite first, the size is given as 800 lines")


def test_an_answer_that_an_option_gave_is_not_put_down_to_the_request_alone():
    rejected = design(ONE_JOB, Overrides(lines=1500, architecture="simple")).choice.rejected
    assert rejected["hybrid"] == "With the other options, the request points to it, but simple was preferred."


def test_the_decision_record_states_the_same_reasons():
    blueprint = design(THREE_PARTS)
    found = blueprint.to_json()
    shown = MarkdownIt().render(scaffold.render(blueprint, "")["DECISIONS.md"])
    for text in (*found["reasons"], *found["rejected"].values(), *(step["because"] for step in found["path"])):
        assert text in shown
