"""Training of a network's members with JAX, on runs of consecutive sentences."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from numpy.typing import NDArray

from sits.shifts.features import stack_features
from sits.shifts.genre import Genre
from sits.shifts.network import Network, apply_member, find_context_spans, standardize
from sits.shifts.structure import Features

MEMBER_COUNT = 5
HIDDEN_SIZE, BOTTLENECK_SIZE, PROJECTION_SIZE, CONTEXT_LAYER_COUNT = 64, 32, 16, 2
STEP_COUNT = 1500
RUN_COUNT, RUN_LENGTH = 12, 128  # A batch has this many runs of this many sentences
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.4
TURN_LOSS_WEIGHT = 2.0  # Relative to the sentences' loss. The turn decides who gets the credit.
INITIAL_LOG_ODDS = -4.0
SCALING_SAMPLE_SIZE = 5000  # Sentences from a genre of weight 1, for the features' means and scales
# The features of who speaks and how, by prefix. The first member sees none of them.
ROLE_GROUPS = (
    ("cue_",),
    ("speaker_", "absence", "departure"),
    ("pause",),
    ("question", "turn_asks", "previous_turn"),
)


class Augmentation(NamedTuple):
    """Perturbations of the standard scores, which make a member transfer to other genres."""

    sentence_noise: float  # Standard deviation per sentence and feature
    run_noise: float  # Standard deviation per run and feature
    role_dropout: float  # The probability that a run lacks each of ROLE_GROUPS


SUBJECT_AUGMENTATION = Augmentation(0.3, 0.1, 1.0)
FULL_AUGMENTATION = Augmentation(0.45, 0.3, 0.25)


class Batch(NamedTuple):
    """Runs of consecutive sentences, concatenated."""

    inputs: NDArray[np.float32]  # (sentence, feature)
    spans: NDArray[np.integer]  # As from `find_context_spans`
    target: NDArray[np.float32]
    is_eligible: NDArray[np.bool_]
    turn: NDArray[np.integer]


_OPTIMIZER = optax.chain(
    optax.clip_by_global_norm(1.0),
    optax.adamw(
        optax.warmup_cosine_decay_schedule(0, LEARNING_RATE, STEP_COUNT // 20, STEP_COUNT),
        weight_decay=WEIGHT_DECAY,
        mask=lambda weights: {name: not name.endswith("_bias") for name in weights},
    ),
)


def fit_network(
    genres: Sequence[Genre],
    features: Sequence[Features],
    names: list[str],
    subject_log_factor: float,
) -> Network:
    """Fit a network to the features `names`; `features` has an element per genre.

    The first member is fitted to the unannounced genres, and then gets `subject_log_factor`.
    """
    matrices, rng = [stack_features(values, names) for values in features], np.random.default_rng(0)
    weights = np.array([genre.weight for genre in genres])
    sizes = (SCALING_SAMPLE_SIZE * weights).astype(int)
    sample = np.concatenate(list(map(rng.choice, matrices, sizes, strict=True)))
    mean, scale = sample.mean(axis=0), sample.std(axis=0).clip(1e-3).astype(np.float32)
    data = [
        Batch(
            np.ascontiguousarray(standardize(matrix, mean, scale)),
            find_context_spans(genre.sentences),
            genre.target,
            genre.sentences.is_eligible,
            genre.sentences.turn,
        )
        for genre, matrix in zip(genres, matrices, strict=True)
    ]
    groups = np.array([[name.startswith(group) for name in names] for group in ROLE_GROUPS])
    subject_weights = weights * [genre.is_unannounced for genre in genres]
    members = []
    for index in range(MEMBER_COUNT):
        recipe = (weights, FULL_AUGMENTATION) if index else (subject_weights, SUBJECT_AUGMENTATION)
        members.append(_fit_member(_sample_batches(data, groups, *recipe, rng), len(names), rng))
    stacked = {name: np.array([member[name] for member in members]) for name in members[0]}
    stacked["input"][0, groups.any(axis=0)] = 0
    stacked["output_bias"][0] += subject_log_factor
    return Network(np.array(names), mean, scale, stacked, np.zeros(len(names) + 2, np.float32))


def list_weight_shapes(feature_count: int) -> dict[str, tuple[int, ...]]:
    """Return the shape of each of a member's arrays."""
    return {
        "input": (feature_count, HIDDEN_SIZE),
        "input_bias": (HIDDEN_SIZE,),
        "local": (HIDDEN_SIZE, BOTTLENECK_SIZE),
        "local_bias": (BOTTLENECK_SIZE,),
        "residual": (BOTTLENECK_SIZE, HIDDEN_SIZE),
        "context_projection": (CONTEXT_LAYER_COUNT, HIDDEN_SIZE, PROJECTION_SIZE),
        "context": (CONTEXT_LAYER_COUNT, HIDDEN_SIZE + 2 * PROJECTION_SIZE, BOTTLENECK_SIZE),
        "context_bias": (CONTEXT_LAYER_COUNT, BOTTLENECK_SIZE),
        "context_residual": (CONTEXT_LAYER_COUNT, BOTTLENECK_SIZE, HIDDEN_SIZE),
        "output": (HIDDEN_SIZE, 1),
        "output_bias": (1,),
    }


def _sample_batches(
    data: Sequence[Batch],
    groups: NDArray[np.bool_],
    weights: NDArray,
    augmentation: Augmentation,
    rng: np.random.Generator,
) -> Iterator[Batch]:
    """Yield STEP_COUNT batches from `data`, which has an element per genre."""
    noise = rng.standard_normal((400 * RUN_LENGTH, groups.shape[1]), dtype=np.float32)
    for _ in range(STEP_COUNT):
        runs = []
        for run, index in enumerate(rng.choice(len(data), RUN_COUNT, p=weights / weights.sum())):
            genre, offset = data[int(index)], run * RUN_LENGTH
            first = rng.integers(len(genre.target) - RUN_LENGTH + 1)
            rows = slice(first, first + RUN_LENGTH)
            draws = noise[rng.integers(len(noise) - RUN_LENGTH) :][: RUN_LENGTH + 1]
            inputs = genre.inputs[rows] + augmentation.sentence_noise * draws[1:]
            inputs += augmentation.run_noise * draws[0]
            inputs *= ~groups[rng.random(len(groups)) < augmentation.role_dropout].any(axis=0)
            spans = (genre.spans[..., rows] - first).clip(0, RUN_LENGTH) + offset
            turn = genre.turn[rows] - genre.turn[first] + offset
            runs.append((inputs, spans.T, genre.target[rows], genre.is_eligible[rows], turn))
        inputs, spans, *others = map(np.concatenate, zip(*runs, strict=True))
        yield Batch(inputs, spans.T, *others)


def _fit_member(batches: Iterator[Batch], feature_count: int, rng: np.random.Generator) -> Any:
    weights = {}
    for name, shape in list_weight_shapes(feature_count).items():
        gain = 0.3 if name.endswith(("residual", "output")) else 1
        scale = 0 if name.endswith("_bias") else gain / np.sqrt(shape[-2])
        weights[name] = (scale * rng.standard_normal(shape)).astype(np.float32)
    weights["output_bias"] += INITIAL_LOG_ODDS
    state = _OPTIMIZER.init(weights)
    for batch in batches:
        weights, state = _update_weights(weights, state, batch)
    return weights


@jax.jit
def _update_weights(weights: Any, state: Any, batch: Batch) -> tuple[Any, Any]:
    updates, state = _OPTIMIZER.update(jax.grad(_compute_loss)(weights, batch), state, weights)
    return optax.apply_updates(weights, updates), state


def _compute_loss(weights: Any, batch: Batch) -> jax.Array:
    """Return the log loss of the sentences, plus that of whether each turn has any shift."""
    log_odds = apply_member(weights, batch.inputs, batch.spans)
    sentence_loss = optax.sigmoid_binary_cross_entropy(log_odds, batch.target) @ batch.is_eligible
    hazard, target = (
        jax.ops.segment_sum(values * batch.is_eligible, batch.turn, len(batch.turn))
        for values in (jax.nn.softplus(log_odds), batch.target)
    )
    target = target.clip(max=1)
    turn_loss = (1 - target) * hazard - target * jax.numpy.log(-jax.numpy.expm1(-hazard - 1e-6))
    return (sentence_loss + TURN_LOSS_WEIGHT * turn_loss.sum()) / (10 * RUN_COUNT)
