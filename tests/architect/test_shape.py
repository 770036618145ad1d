"""The shape model, and how the parts and the path through the tree follow it."""

import json
import runpy

import pytest

from bd.skills.architect.analysis import analyse
from bd.skills.architect.blueprint import design
from bd.skills.architect.decision import Overrides, decide
from bd.skills.architect.shape import BIAS, SHAPES, shipped_weights
from tests.support import PROJECT

DATA = PROJECT / "benchmarks/architect"
THREE_PARTS = "Clean the survey. Weight the answers, plot the trends"


def always(shape):
    return {BIAS: [int(each == shape) for each in SHAPES]}


def requests(name):
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["request"] for line in lines]


def test_the_shipped_weights_are_what_training_gives():
    train = runpy.run_path(str(DATA / "train.py"))
    fitted, shipped = train["fit"](train["examples"](train["TRAINING"])), shipped_weights()
    assert set(fitted) == set(shipped), "run benchmarks/architect/train.py"
    # Another processor may round a weight the other way.
    assert max(abs(a - b) for name in fitted for a, b in zip(fitted[name], shipped[name], strict=True)) <= 2


def test_no_measured_request_is_trained_on():
    assert not set(requests("training.jsonl")) & {*requests("check-a.jsonl"), *requests("check-b.jsonl")}


@pytest.mark.parametrize(
    ("shape", "architecture", "objectives", "options", "answers"),
    [
        ("one job", "simple", 1, 0, [True, True, True, True]),
        ("core and options", "hybrid", 1, 2, [True, True, False, False]),
        ("several jobs", "suite", 3, 0, [False, True]),
    ],
)
def test_the_parts_and_the_path_agree_with_the_shape(shape, architecture, objectives, options, answers):
    analysis = analyse(THREE_PARTS, always(shape))
    decision = decide(analysis, Overrides())
    assert (decision.architecture, len(analysis.objectives), len(analysis.options)) == (
        architecture,
        objectives,
        options,
    )
    assert [step.answer for step in decision.path][: len(answers)] == answers


@pytest.mark.parametrize(
    ("request_", "architecture"),
    [("Sort invoices and optionally print them", "hybrid"), ("Legal wants checks and sales wants quotes", "suite")],
)
def test_the_model_cannot_talk_down_what_is_said_outright(request_, architecture):
    assert decide(analyse(request_, always("one job")), Overrides()).architecture == architecture


def test_one_job_stays_simple_however_many_steps_it_has():
    blueprint = design(
        "Open the file, trim it, sort it, filter it, round it, total it, format it, sign it, zip it and send it"
    )
    assert (blueprint.architecture, len(blueprint.steps)) == ("simple", 10)


def test_a_list_numbered_along_one_line_keeps_its_first_job():
    components = design("1. payroll 2. fleet servicing 3. tender writing").components
    assert [each.purpose for each in components] == ["payroll", "fleet servicing", "tender writing"]
