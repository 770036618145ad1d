"""Fits the skill architect's model to training.jsonl and writes its weights. It needs the `train` extra.

python benchmarks/architect/train.py
"""

import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from bd.skills.architect.architectures import ARCHITECTURES, Architecture
from bd.skills.architect.reading import Reading, UnclearRequest, read
from bd.skills.architect.weighing import BIAS, WEIGHTS, evidence_in

TRAINING = Path(__file__).with_name("training.jsonl")


class Example(NamedTuple):
    reading: Reading | None  # None for a request that gets a question, and so never reaches the model
    architecture: Architecture


def examples(path: Path) -> list[Example]:
    found = []
    for row in map(json.loads, filter(str.strip, path.read_text(encoding="utf-8").splitlines())):
        try:
            found.append(Example(read(row["request"]), row["architecture"]))
        except UnclearRequest:
            found.append(Example(None, row["architecture"]))
    return found


def fit(rows: list[Example]) -> dict[str, list[int]]:
    features = [evidence_in(row.reading) for row in rows if row.reading]
    labels = [ARCHITECTURES.index(row.architecture) for row in rows if row.reading]
    # A feature of one request could only memorise it.
    seen = Counter(name for names in features for name in names)
    vectoriser = DictVectorizer()
    matrix = vectoriser.fit_transform([{name: 1 for name in names if seen[name] > 1} for names in features])
    with threadpool_limits(1):
        model = LogisticRegression(C=1.0, tol=1e-8, max_iter=2000).fit(matrix, labels)
    columns = {BIAS: model.intercept_, **dict(zip(vectoriser.feature_names_, model.coef_.T, strict=True))}
    return {name: [round(100 * weight) for weight in column] for name, column in columns.items()}


def main() -> None:
    rows = examples(TRAINING)
    weights = fit(rows)
    lines = (f"{json.dumps(name, ensure_ascii=False)}: {column}" for name, column in weights.items())
    WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"Fitted {len(weights):,} features to {len(rows):,} requests.")


if __name__ == "__main__":
    main()
