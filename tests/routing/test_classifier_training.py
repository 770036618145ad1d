"""The stored model, the training that makes it, and the measurement of it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from bd.errors import InvalidFile
from bd.routing.classifier.classify import classify
from bd.routing.classifier.labels import OUTPUTS
from bd.routing.classifier.layers import pack_layer, read_layers
from bd.routing.classifier.model import Model, rank
from bd.routing.classifier.tables import Table, open_table, pack
from bd.text.words import words
from training.evaluate import Answer, answer_of, measure
from training.rows import LANGUAGE_SAMPLES, VALIDATION, Row, read_rows, targets, training_rows

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared" / "routing"


def scores_on(path):
    if not path.exists():
        pytest.skip(f"{path.name} is not here")
    rows = read_rows(path)
    return measure(rows, [answer_of(classify(row.text)) for row in rows])


def write_rows(path, *rows):
    lines = (json.dumps({"text": text, "category": [category], "mode": [mode]}) for text, category, mode in rows)
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("path", [VALIDATION, SHARED / "dev.jsonl"], ids=["validation", "development"])
def test_the_shipped_model_meets_its_targets(path):
    share = {name: score.hits / score.total for name, score in scores_on(path).items()}
    assert share["category, best reading"] >= 0.85
    assert share["mode, best reading"] >= 0.88
    assert share["right when not asking"] >= 0.90
    assert share["clear requests asked about"] <= 0.20
    assert share["vague requests asked about"] >= 0.80
    assert share["bugs that reach DEBUG"] >= 0.70
    assert share["features that reach IMPLEMENT"] >= 0.70


def test_the_seed_examples_are_answered():
    assert scores_on(SHARED / "seed-examples.jsonl")["right when not asking"].hits >= 44


def test_most_samples_of_other_languages_are_flagged():
    flagged = [classify(row.text).language == "unsupported" for row in read_rows(LANGUAGE_SAMPLES)]
    assert sum(flagged) >= 0.9 * len(flagged) > 0


def test_a_table_gives_back_its_rows_and_layers():
    table = Table(pack({"fix": [1, -127], "ação": [127, 0]}, b"abcd"), "table")
    assert (list(table.get("fix")), list(table.get("ação")), table.get("add")) == ([1, -127], [127, 0], None)
    assert bytes(table.layers) == b"abcd"


@pytest.mark.parametrize("content", [None, b"", b"bd", b"not a table at all", pack({"a": [1, 2]})[:-1]])
def test_a_missing_or_damaged_table_says_how_to_restore_it(tmp_path, content):
    if content is not None:
        (tmp_path / "weights.bin").write_bytes(content)
    with pytest.raises(InvalidFile, match="classifier's table") as caught:
        open_table(str(tmp_path / "weights.bin"))
    assert "Reinstall" in caught.value.hint


def test_layers_multiply_with_either_sign():
    content = pack_layer([[1.0, -2.0, 0.0], [-0.5, -0.25, 3.0]], [0.5, 0.0, -1.0]) + pack_layer([[2.0]], [1.0])
    first, second = read_layers(memoryview(content))
    assert first([3.0, -4.0]) == [5.5, -5.0, -13.0]
    assert second([-100.0]) == [-199.0]


def test_a_row_teaches_its_first_label_most():
    readings = [("bug", "DEBUG"), ("debug", "DEBUG"), ("plan", "DESIGN")]
    bug, debug, design = (OUTPUTS.index(("request", reading)) for reading in readings)
    assert targets(Row("x", ("debug", "bug"), ("DEBUG",))) == [(debug, 0.75), (bug, 0.25)]
    assert targets(Row("x", ("plan", "question"), ("DESIGN",))) == [(design, 1.0)]
    assert targets(Row("x", ("devops",), ("DEBUG",))) == [(bug, 1.0)]
    assert targets(Row("x", (), ())) == [(OUTPUTS.index(("vague", None)), 1.0)]


def test_follow_ups_and_chatter_are_taught_as_such():
    still_broken = Row("x", ("bug",), ("DEBUG",), turn="follow_up")
    assert [OUTPUTS[output] for output, _ in targets(still_broken)] == [("follow_up", ("bug", "DEBUG"))]
    commit_this = Row("x", ("devops",), ("IMPLEMENT",), turn="chatter")
    assert [OUTPUTS[output] for output, _ in targets(commit_this)] == [("chatter", None)]


def test_only_clear_requests_count_as_clear_and_every_turn_counts_among_sure_answers():
    rows = [Row("a", ("bug",), ("DEBUG",), turn=turn) for turn in ("request", "follow_up")]
    scores = measure([*rows, Row("c", (), (), turn="chatter")], [Answer("debug", "DEBUG", False)] * 3)
    assert scores["mode, best reading"] == (1, 1)
    assert scores["sure answers in a wrong or unfounded mode"] == (1, 3)


@pytest.mark.parametrize("name", ["dev.jsonl", "people.jsonl"])
def test_no_row_that_is_measured_on_is_trained_on(name):
    if not (SHARED / name).exists():
        pytest.skip(f"{name} is not here")
    trained = {tuple(words(row.text)) for row in training_rows()}
    # Anyone may type "yes" or "what is next", so a person's few words can coincide with a row.
    longest_coincidence = 6 if name == "people.jsonl" else 0
    measured = {tuple(words(row.text)) for row in read_rows(SHARED / name)}
    assert [text for text in measured & trained if len(text) > longest_coincidence] == []


def test_validation_rows_and_repeats_stay_out_of_training(tmp_path):
    write_rows(tmp_path / VALIDATION.name, ("Fix the map.", "bug", "DEBUG"))
    write_rows(tmp_path / "a.jsonl", ("fix the map", "bug", "DEBUG"), *[("Fix the clock", "bug", "DEBUG")] * 2)
    assert [row.text for row in training_rows(tmp_path)] == ["Fix the clock"]


def test_a_question_counts_against_the_answer_and_a_guess_at_a_vague_row_is_wrong():
    rows = [Row("a", ("bug",), ("DEBUG",)), Row("b", ("bug",), ("DEBUG",)), Row("c", (), ())]
    scores = measure(rows, [Answer("bug", "DEBUG", asked) for asked in (False, True, False)])
    assert scores["category, best reading"] == (2, 2)
    assert scores["category, a question counted as wrong"] == scores["bugs that reach DEBUG"] == (1, 2)
    assert scores["right when not asking"] == (1, 2)
    assert scores["vague requests asked about"] == (0, 1)


def test_evaluate_reports_both_classifiers_and_names_a_bad_line(tmp_path):
    def evaluate(*rows):
        command = [sys.executable, "-m", "training.evaluate", write_rows(tmp_path / "rows.jsonl", *rows)]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)

    good = ("The tide chart shows yesterday instead of today", "bug", "DEBUG")
    line = evaluate(good).stdout.splitlines()[1]
    assert line.split() == ["category,", "best", "reading", "100.0%", "(1/1)", "0.0%", "(0/1)"]
    failed = evaluate(good, ("x", "chore", "DEBUG"))
    assert failed.returncode == 1
    assert "rows.jsonl:2: not a labelled row ('chore' is not a category)" in failed.stderr


def test_training_is_repeatable_and_the_packed_model_has_learned(monkeypatch):
    threads = pytest.importorskip("threadpoolctl")
    from training import fit, sequence

    monkeypatch.setattr(sequence, "EPOCHS", 12)
    rows = training_rows()[::80]
    with threads.threadpool_limits(1):
        weights = fit.fit(rows)
        assert fit.fit(rows) == weights
    model = Model(Table(weights, "weights"))
    right = [rank(model.belief(fit.features_in(row)).odds)[0][0][1] in row.mode for row in rows if row.mode]
    assert sum(right) > 0.7 * len(right)


def test_the_convolution_s_gradients_match_its_loss():
    sparse = pytest.importorskip("scipy.sparse")
    import numpy as np

    from training import sequence

    random = np.random.default_rng(1)
    names = sparse.csr_matrix((random.random((8, 5)) < 0.5).astype(float))
    batch = sequence.Batch(names, random.normal(size=(8, 3)), np.array([4, 1, 3]), np.eye(3))
    weights = sequence.initial(batch, 4, random)

    def run(changed):
        return sequence.loss_and_gradients(weights | changed, batch, np.random.default_rng(2))

    for name, gradient in run({})[1].items():
        step = random.normal(size=gradient.shape) * 1e-7
        slope = (run({name: weights[name] + step})[0] - run({name: weights[name] - step})[0]) / 2
        assert slope == pytest.approx((gradient * step).sum(), rel=1e-4), name
