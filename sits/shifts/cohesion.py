"""Features of cohesion: how similar the text before a sentence is to the text from it on."""

import numpy as np
from numpy.typing import NDArray

from sits.shifts._windows import compute_window_cosines
from sits.shifts.layout import (
    Indices,
    Sentences,
    accumulate,
    compute_group_means,
    expand_offsets,
    measure_gaps,
)
from sits.shifts.span_vectors import SpanVectors
from sits.shifts.structure import Features

WINDOW_WIDTHS = (8, 25, 80, 250, 700)  # Content words on each side
WINDOW_TURNS = (1, 2, 4)  # Turns on each side
CENTERING_PRIOR_WORDS = 200  # The mean vector of a shorter conversation is mostly noise

type Windows = dict[str, tuple[Indices, Indices]]


def compute_word_features(sentences: Sentences) -> Features:
    """Return features of word repetition. They suit any language."""
    position = sentences.token_start
    conversation = sentences.conversation[expand_offsets(position)]
    word, count = sentences.conversation_words
    # Words that are frequent in the conversation weigh less; the weights are integers.
    weight = np.zeros(len(count))
    total = np.bincount(conversation)[conversation]
    weight[word] = np.rint(64 / (1 + (count[word] - 1) * 250 / (total + 500)) ** 1.5)
    features: Features = {}
    for name, (start, end) in _list_windows(sentences).items():
        cosines = compute_window_cosines(
            word, weight, position[start], position[:-1], position[end]
        )
        features |= _describe_similarity(sentences, f"words_{name}", np.sqrt(cosines), start, end)

    before, after = measure_gaps(word)
    events = {
        "is_new": before > 150,
        "starts_burst": (before > 400) & (after < 120),
        "ends_burst": (after > 400) & (before < 120),
    }
    for name, is_event in events.items():
        running = accumulate(is_event - compute_group_means(is_event, conversation))[position]
        features[f"words_{name}"] = np.diff(running) / (np.diff(position) + 3)
        for width in (15, 80):
            start, end = sentences.find_window(position, width)
            for side, index in {"before": start, "after": end}.items():
                size = position[index] - position[:-1]
                mean = (running[index] - running[:-1]) / np.maximum(abs(size), width)
                features[f"words_{name}_{side}_{width}"] = mean
    return features


def compute_vector_features(sentences: Sentences, vectors: NDArray[np.float32]) -> Features:
    """Return features of similarity in meaning. `vectors` has an additive row per sentence."""
    position, conversation = sentences.token_start, sentences.conversation
    mass, first = np.linalg.norm(vectors, axis=1), sentences.first_sentence
    size = np.diff(position[first])
    shrinkage = size / (size + CENTERING_PRIOR_WORDS) / np.add.reduceat(mass, first[:-1]).clip(1e-9)
    mean = np.add.reduceat(vectors, first[:-1]) * shrinkage[:, None]
    plain, centered = accumulate(vectors), accumulate(vectors - mass[:, None] * mean[conversation])
    index = np.arange(len(sentences))
    spans = {"sentence": (index, index + 1)}
    spans["turn"] = (index, sentences.turn_start[sentences.turn + 1])
    spans["previous"] = (sentences.clip(index - 1), index)
    own = {name: SpanVectors(centered, *span) for name, span in spans.items()}
    features: Features = {}
    for name, (start, end) in _list_windows(sentences).items():
        left, right = SpanVectors(centered, start, index), SpanVectors(centered, index, end)
        cosines = left.compute_cosines(right)
        features |= _describe_similarity(sentences, f"vectors_{name}", cosines, start, end)
        if name in ("turns_1", "turns_2", "25", "80"):
            cosines = SpanVectors(plain, start, index).compute_cosines(
                SpanVectors(plain, index, end)
            )
            features[f"vectors_{name}_uncentered"] = cosines
        if name in ("turns_2", "25", "80", "250"):
            # Which side do the sentence, the rest of its turn and the previous sentence match?
            for span, (span_start, span_end) in spans.items():
                if span == "previous":
                    sides = SpanVectors(centered, np.minimum(start, span_start), span_start), right
                else:
                    span_right = np.maximum(end, sentences.clip(span_end + 1))
                    sides = left, SpanVectors(centered, span_end, span_right)
                for side, other in zip(("left", "right"), sides, strict=True):
                    features[f"vectors_{span}_{side}_{name}"] = own[span].compute_cosines(other)
    return features


def _list_windows(sentences: Sentences) -> Windows:
    windows = {
        str(width): sentences.find_window(sentences.token_start, width) for width in WINDOW_WIDTHS
    }
    turn, turn_start = sentences.turn, sentences.turn_start
    for count in WINDOW_TURNS:
        first = (turn - count + (sentences.offset > 0)).clip(0)
        end = (turn + count).clip(max=len(turn_start) - 1)
        windows[f"turns_{count}"] = (
            sentences.clip(turn_start[first]),
            sentences.clip(turn_start[end]),
        )
    return windows


def _describe_similarity(
    sentences: Sentences, name: str, similarity: NDArray, start: Indices, end: Indices
) -> Features:
    """Return the similarity, its conversation's mean, and its depth against both sides."""
    running, index = accumulate(similarity), np.arange(len(sentences))
    mean = compute_group_means(similarity, sentences.conversation)
    features = {name: similarity, f"{name}_mean": mean}
    for side, (first, last) in {"left": (start, index), "right": (index + 1, end)}.items():
        count = (last - first).clip(0)
        side_sum = np.where(count > 0, running[last] - running[first], 0)
        features[f"{name}_{side}_depth"] = (side_sum - count * similarity) / count.clip(1)
    return features
