"""Fits the model, and lays it out as the table that `Model` reads."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.neural_network import MLPClassifier

from bd.routing.classifier.features import Features, features_of
from bd.routing.classifier.labels import OUTPUTS
from bd.routing.classifier.layers import pack_layer
from bd.routing.classifier.model import ROW_ONE
from bd.routing.classifier.structure import parse
from bd.routing.classifier.tables import pack
from bd.routing.classifier.tokens import excerpt
from training import sequence
from training.conversation import conversations
from training.rows import Row, targets
from training.variants import variants

SEED = 0
WIDTH = 48
BAG_EPOCHS = 12
BAG_DROPPED = 0.5
BAG_MEANING_GAIN = 3  # word vectors carry over to words that no row uses, so they get a head start
FEWEST_USES = 3
FEWEST_TOKEN_USES = 4

Part = tuple[dict[str, np.ndarray], bytes]
"""A network's embedding of each named feature, and its layers."""


def features_in(row: Row) -> Features:
    return features_of(parse(excerpt(row.text)))


def fit(written: Sequence[Row]) -> bytes:
    examples = [*written, *variants(written, Random(SEED)), *conversations(written, Random(SEED))]
    shares = np.zeros((len(examples), len(OUTPUTS)), np.float32)
    for index, row in enumerate(examples):
        for output, share in targets(row):
            shares[index, output] += share
    features = [features_in(row) for row in examples]
    bag_rows, bag_layers = _fit_bag(features, shares, np.random.default_rng(SEED))
    token_rows, sequence_layers = _fit_sequence(features, shares, np.random.default_rng(SEED))
    rows = {
        name: np.clip(np.round(row * ROW_ONE), -127, 127).astype(int).tolist()
        for name, row in (token_rows | bag_rows).items()
    }
    return pack(rows, bag_layers + sequence_layers)


def _fit_bag(features: Sequence[Features], shares: np.ndarray, random: np.random.Generator) -> Part:
    names, named = _matrix([one.named for one in features], FEWEST_USES)
    meanings = np.array([one.meaning for one in features], np.float32) * BAG_MEANING_GAIN
    inputs = sparse.hstack([named, meanings], format="csr")
    rows, outputs = shares.nonzero()
    network = MLPClassifier(
        (WIDTH,), alpha=0.01, learning_rate_init=0.003, batch_size=min(256, len(rows)), shuffle=False
    )
    network.set_params(random_state=SEED)
    snapshots = []
    for _ in range(BAG_EPOCHS):
        order = random.permutation(len(rows))
        thinned = inputs[rows[order]]  # dropout, so that no single word carries a row
        thinned.data *= (random.random(thinned.nnz) >= BAG_DROPPED) / np.float32(1 - BAG_DROPPED)
        network.partial_fit(thinned, outputs[order], shares[rows, outputs][order], classes=range(shares.shape[1]))
        snapshots.append([weights.copy() for weights in (*network.coefs_, *network.intercepts_)])
    # Dropout leaves each epoch's weights noisy. Their mean does the work of an ensemble at the cost of one network.
    hidden, out, hidden_bias, out_bias = (
        np.mean(weights, axis=0) for weights in zip(*snapshots[BAG_EPOCHS // 2 :], strict=True)
    )
    layers = pack_layer(hidden[len(names) :] * BAG_MEANING_GAIN, hidden_bias) + pack_layer(out, out_bias)
    return dict(zip(names, hidden, strict=False)), layers


def _fit_sequence(features: Sequence[Features], shares: np.ndarray, random: np.random.Generator) -> Part:
    steps = [step for one in features for step in one.steps]
    names, named = _matrix([dict.fromkeys(step.names, 1.0) for step in steps], FEWEST_TOKEN_USES)
    meanings = np.array([step.meaning for step in steps], np.float32)
    lengths = np.array([len(one.steps) for one in features])
    weights = sequence.train(sequence.Batch(named, meanings, lengths, shares), WIDTH, random)
    layers = (
        pack_layer((weights["meaning"] * sequence.MEANING_GAIN).tolist(), [0.0] * WIDTH)
        + pack_layer(weights["window"].tolist(), weights["window bias"].tolist())
        + pack_layer(weights["out"].tolist(), weights["out bias"].tolist())
    )
    return dict(zip(names, weights["names"], strict=True)), layers


def _matrix(named: Sequence[Mapping[str, float]], fewest: int) -> tuple[list[str], sparse.csr_matrix]:
    uses = Counter(name for one in named for name in one)
    columns = DictVectorizer(dtype=np.float32)
    matrix = columns.fit_transform(
        {name: value for name, value in one.items() if uses[name] >= fewest} for one in named
    )
    return columns.feature_names_, matrix
