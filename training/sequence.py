"""Trains the network that reads word order: a convolution over three tokens, pooled by maximum and by mean.

scikit-learn has no convolution, and this one is too small to be worth a deep-learning framework.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

UNITS = 160
EPOCHS = 20
BATCH = 64
RATE = 7e-3
DECAY = 0.1
DROPPED_NAMES, DROPPED_INPUTS, DROPPED_UNITS = 0.5, 0.2, 0.3
MEANING_GAIN = 8.0  # a unit vector must outweigh the learned embeddings, which know only the words of the rows

Weights = dict[str, np.ndarray]


class Batch(NamedTuple):
    """The tokens of several requests, end to end."""

    names: sparse.csr_matrix
    meanings: np.ndarray
    lengths: np.ndarray
    targets: np.ndarray


def train(data: Batch, width: int, random: np.random.Generator) -> Weights:
    """AdamW, with a rate that warms up and then falls to nothing."""
    weights = initial(data, width, random)
    means = {name: np.zeros_like(value) for name, value in weights.items()}
    squares = {name: np.zeros_like(value) for name, value in weights.items()}
    starts = np.cumsum(data.lengths) - data.lengths
    count = len(starts)
    batches = [rows for _ in range(EPOCHS) for rows in np.array_split(random.permutation(count), count // BATCH + 1)]
    for step, rows in enumerate(batches, 1):
        tokens = np.concatenate([np.arange(starts[row], starts[row] + data.lengths[row]) for row in rows])
        batch = Batch(data.names[tokens], data.meanings[tokens], data.lengths[rows], data.targets[rows])
        rate = RATE * min(5 * step / len(batches), 1.25 * (1 - step / len(batches)))
        for name, gradient in loss_and_gradients(weights, batch, random)[1].items():
            means[name] += 0.1 * (gradient - means[name])
            squares[name] += 0.01 * (gradient**2 - squares[name])
            weights[name] -= rate * (means[name] / (np.sqrt(squares[name]) + 1e-6) + DECAY * weights[name])
    return weights


def initial(data: Batch, width: int, random: np.random.Generator) -> Weights:
    shapes = {
        "names": (data.names.shape[1], width),
        "meaning": (data.meanings.shape[1], width),
        "window": (3 * width, UNITS),
        "window bias": (UNITS,),
        "out": (2 * UNITS, data.targets.shape[1]),
        "out bias": (data.targets.shape[1],),
    }
    return {name: random.normal(0, 0.05, shape).astype(data.meanings.dtype) for name, shape in shapes.items()}


def loss_and_gradients(weights: Weights, batch: Batch, random: np.random.Generator) -> tuple[float, Weights]:
    """The cross-entropy under one draw of dropout, and its gradient."""
    kind = batch.meanings.dtype

    def dropout(shape: tuple[int, ...], share: float) -> np.ndarray:
        return (random.random(shape, np.float32) >= share).astype(kind) / (1 - share)

    lengths = batch.lengths[:, None].astype(kind)
    starts = np.cumsum(batch.lengths) - batch.lengths
    owner = np.repeat(np.arange(len(starts)), batch.lengths)
    follows = (owner == np.roll(owner, 1))[:, None]
    follows[0] = False
    precedes = np.roll(follows, -1, axis=0)

    names = batch.names.copy()
    names.data *= dropout(names.data.shape, DROPPED_NAMES)
    meanings = batch.meanings * dropout(batch.meanings.shape, DROPPED_INPUTS) * MEANING_GAIN
    kept_inputs = dropout((len(owner), weights["names"].shape[1]), DROPPED_INPUTS)
    tokens = (names @ weights["names"] + meanings @ weights["meaning"]) * kept_inputs
    windows = np.hstack([np.roll(tokens, 1, axis=0) * follows, tokens, np.roll(tokens, -1, axis=0) * precedes])
    units = np.maximum(windows @ weights["window"] + weights["window bias"], 0)
    peaks = np.maximum.reduceat(units, starts)
    kept_units = dropout((len(starts), 2 * UNITS), DROPPED_UNITS)
    pooled = np.hstack([peaks, np.add.reduceat(units, starts) / lengths]) * kept_units
    log_odds = log_softmax(pooled @ weights["out"] + weights["out bias"], axis=1)

    at_scores = (np.exp(log_odds) - batch.targets) / len(starts)
    at_peaks, at_means = np.hsplit(at_scores @ weights["out"].T * kept_units, 2)
    at_units = (at_peaks[owner] * (units == peaks[owner]) + (at_means / lengths)[owner]) * (units > 0)
    before, middle, after = np.hsplit(at_units @ weights["window"].T, 3)
    at_tokens = (np.roll(before * follows, -1, axis=0) + middle + np.roll(after * precedes, 1, axis=0)) * kept_inputs
    return float(-(log_odds * batch.targets).sum() / len(starts)), {
        "names": names.T @ at_tokens,
        "meaning": meanings.T @ at_tokens,
        "window": windows.T @ at_units,
        "window bias": at_units.sum(axis=0),
        "out": pooled.T @ at_scores,
        "out bias": at_scores.sum(axis=0),
    }
