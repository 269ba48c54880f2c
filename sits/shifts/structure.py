"""Features of turn-taking: lengths, questions, pauses and who speaks. They suit any language."""

import numpy as np
import regex
from numpy.typing import NDArray

from sits.shifts._windows import compute_window_cosines
from sits.shifts.layout import (
    Sentences,
    accumulate,
    compute_group_means,
    expand_offsets,
    measure_gaps,
)

type Features = dict[str, NDArray]  # By name: a value per sentence

MAX_GAP_TURNS = 60
MAX_CONVERSATION_WORDS = 40_000  # Longer conversations are outside the training data
_QUESTION_MARK = regex.compile("[?？؟]")


def compute_structure_features(sentences: Sentences) -> Features:
    """Return the features that depend on neither wording nor subject."""
    is_question = np.array([bool(_QUESTION_MARK.search(text)) for text in sentences.texts])
    return (
        _compute_length_features(sentences)
        | _compute_question_features(sentences, is_question)
        | _compute_speaker_features(sentences, is_question)
        | _compute_pause_features(sentences)
    )


def _compute_length_features(sentences: Sentences) -> Features:
    turn, conversation = sentences.turn, sentences.conversation
    position = accumulate(sentences.word_count)
    turn_position, edges = position[sentences.turn_start], position[sentences.first_sentence]
    turn_words, total = np.diff(turn_position), np.diff(edges)
    index_in_turn = np.arange(len(sentences)) - sentences.turn_start[turn]
    counts = {
        "words": sentences.word_count,
        "content_words": np.diff(sentences.token_start),
        "index_in_turn": index_in_turn,
        "words_before_in_turn": position[:-1] - turn_position[turn],
        "words_after_in_turn": turn_position[turn + 1] - position[1:],
        "words_since_start": (position[:-1] - edges[conversation]).clip(max=3000),
        "words_until_end": (edges[conversation + 1] - position[:-1]).clip(max=1000),
        "conversation_words": total.clip(max=MAX_CONVERSATION_WORDS)[conversation],
        "mean_turn_words": (total / np.diff(sentences.conversation_start))[conversation],
    }
    for step in (-2, -1, 1, 2):
        counts[f"words{step:+}"] = sentences.lag_sentences(sentences.word_count, step)
    for step in (-2, -1, 0, 1, 2):
        counts[f"turn_words{step:+}"] = sentences.lag_turns(turn_words, step)
    for width in (50, 300):
        start, end = sentences.find_window(position, width)
        counts[f"turns_before_{width}"] = turn - turn[start]
        counts[f"turns_after_{width}"] = turn[np.maximum(end - 1, 0)].clip(turn) - turn
    return {name: np.log1p(count) for name, count in counts.items()} | {
        "starts_turn": index_in_turn == 0,
        "is_second_turn": sentences.is_second_turn,
    }


def _compute_question_features(sentences: Sentences, is_question: NDArray) -> Features:
    total, turn = accumulate(is_question), sentences.turn
    turn_asks = np.diff(total[sentences.turn_start]) > 0
    ends_with_question = is_question[sentences.turn_start[1:] - 1]
    return {
        "question_before_in_turn": total[:-1] > total[sentences.turn_start[turn]],
        "question_after_in_turn": total[sentences.turn_start[turn + 1]] > total[1:],
        "previous_turn_ends_with_question": sentences.lag_turns(ends_with_question, -1),
        **{f"question{step:+}": sentences.lag_sentences(is_question, step) for step in (-1, 0, 1)},
        **{f"turn_asks{step:+}": sentences.lag_turns(turn_asks, step) for step in (-2, -1, 1, 2)},
    }


def _compute_speaker_features(sentences: Sentences, is_question: NDArray) -> Features:
    participant, conversation = sentences.participant, sentences.turn_conversation
    position = accumulate(sentences.word_count)
    turn_words = np.diff(position[sentences.turn_start])
    turn_asks = np.add.reduceat(is_question, sentences.turn_start[:-1]) > 0
    turn_count = np.bincount(participant)[participant]
    most_turns = np.maximum.reduceat(turn_count, sentences.conversation_start[:-1])[conversation]
    traits = {
        "turn_share": turn_count / most_turns,
        "opened_conversation": participant
        == participant[sentences.conversation_start[conversation]],
    }
    for name, values in {"asks": turn_asks, "length": np.log1p(turn_words)}.items():
        centered = values - compute_group_means(values, conversation)
        traits[name] = compute_group_means(centered, participant, prior_count=3)
    features = {
        f"speaker_{name}{step:+}": sentences.lag_turns(values, step)
        for name, values in traits.items()
        for step in (-1, 0, 1)
    }
    absence, departure = (np.log(gap.clip(max=MAX_GAP_TURNS)) for gap in measure_gaps(participant))
    for step in (-1, 0, 1, 2):
        features[f"absence{step:+}"] = sentences.lag_turns(absence, step)
        features[f"departure{-step:+}"] = sentences.lag_turns(departure, -step)
    word_speaker = participant[sentences.turn][expand_offsets(position)]
    for width in (150, 600, 2000):
        start, end = sentences.find_window(position, width)
        cosines = compute_window_cosines(
            word_speaker,
            np.ones(participant.max() + 1),
            position[start],
            position[:-1],
            position[end],
        )
        features[f"speaker_overlap_{width}"] = cosines
    return features


def _compute_pause_features(sentences: Sentences) -> Features:
    pause = np.log1p(np.nan_to_num(sentences.pause).clip(0, 10))
    pause -= compute_group_means(pause, sentences.turn_conversation)
    starts_turn = sentences.offset == 0
    return {
        "pause": pause[sentences.turn] * starts_turn,
        **{f"pause{step:+}": sentences.lag_turns(pause, step) for step in (-1, 0, 1)},
    }
