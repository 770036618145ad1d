"""Trains the classifier on `training/data` and writes its weights: `python -m training.train`."""

from __future__ import annotations

import os
import sys

from threadpoolctl import threadpool_limits

from bd.errors import BdError
from bd.routing.classifier.tables import FOLDER
from training.evaluate import report
from training.fit import fit
from training.rows import VALIDATION, read_rows, training_rows


def main() -> None:
    rows = training_rows()
    with threadpool_limits(1):  # the order of a parallel sum would make the weights depend on the number of cores
        weights = fit(rows)
    path = os.path.join(FOLDER, "weights.bin")
    with open(f"{path}.new", "wb") as file:
        file.write(weights)
    os.replace(f"{path}.new", path)  # a running process has the old file mapped
    print(f"Trained on {len(rows):,} rows; wrote {len(weights):,} bytes.\n")
    print(report(read_rows(VALIDATION)))


if __name__ == "__main__":
    try:
        main()
    except BdError as error:
        sys.exit(f"{error.message}\n{error.hint}")
