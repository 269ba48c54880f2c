"""The five context tags of Galley et al.'s Bayesian network, and its beam search decoder."""

from bisect import bisect_left
from collections import defaultdict

import numpy as np

from sits.agreement.arrays import FloatArray, IntArray

CONTEXTS = ("previous", "same interactants", "reflexivity", "X to A", "B to X")


def find_context_links(
    previous: IntArray, speaker_ids: IntArray, addressee_ids: IntArray, window: int
) -> IntArray:
    """Find the earlier spurt that supplies each context tag.

    B is the speaker and A the addressee. X is the third speaker whom B addressed last, among those
    who had addressed A before that.

    Parameters
    ----------
    previous, speaker_ids, addressee_ids : int arrays of shape (n_spurts,)
        The preceding spurt's index, the speaker and the addressee; -1 for none.
    window : int
        Maximum lag in spurts.

    Returns
    -------
    int array of shape (n_spurts, len(CONTEXTS))
        Spurt indices; -1 if there is none within `window`.
    """
    history: dict[int, dict[int, list[int]]] = defaultdict(dict)  # By speaker, then by addressee

    def find_latest(source: int, target: int, before: int) -> int:
        indices = history[source].get(target, [])
        count = bisect_left(indices, before)
        return indices[count - 1] if count else -1

    links = np.full((len(speaker_ids), len(CONTEXTS)), -1)
    links[:, 0] = previous
    interactants = zip(speaker_ids.tolist(), addressee_ids.tolist(), strict=True)
    for index, (speaker, addressee) in enumerate(interactants):
        if addressee < 0:
            continue
        chains = [
            (indices[-1], find_latest(third, addressee, indices[-1]))
            for third, indices in history[speaker].items()
            if third != addressee
        ]
        b_to_x, x_to_a = max((chain for chain in chains if chain[1] >= 0), default=(-1, -1))
        b_to_a = find_latest(speaker, addressee, index)
        a_to_b = find_latest(addressee, speaker, index)
        links[index, 1:] = b_to_a, a_to_b, x_to_a, b_to_x
        history[speaker].setdefault(addressee, []).append(index)
    return np.where(np.arange(len(links))[:, None] - links <= window, links, -1)


def run_beam_search(
    local_scores: FloatArray, context_weights: FloatArray, links: IntArray, beam_width: int = 100
) -> IntArray:
    """Approximate the most probable tag sequence.

    Parameters
    ----------
    local_scores : float array of shape (n_spurts, n_tags)
    context_weights : float array of shape (n_contexts, n_tags, n_tags)
        Indexed by context, the context's tag and the current tag.
    links : int array of shape (n_spurts, n_contexts)
        See `find_context_links`. A missing context has the last tag, OTHER.
    beam_width : int

    Returns
    -------
    int array of shape (n_spurts,)
    """
    spurt_count, tag_count = local_scores.shape
    lags = np.where(links >= 0, np.arange(spurt_count)[:, None] - links, 0)
    # Column k holds the tag at lag k; column 0 stays OTHER, for missing contexts.
    history = np.full((1, lags.max(initial=1) + 1), tag_count - 1)
    contexts, path_scores = np.arange(len(context_weights)), np.zeros(1)
    backpointers = []
    for index in range(spurt_count):
        context_scores = context_weights[contexts, history[:, lags[index]]].sum(axis=1)
        scores = local_scores[index] + context_scores
        # The normaliser depends on the history, so it affects the ranking of paths.
        log_normalisers = np.log(np.exp(scores).sum(axis=1))
        extended_scores = (scores + (path_scores - log_normalisers)[:, None]).ravel()
        beam = np.argsort(-extended_scores)[:beam_width]
        parents, beam_tags = np.divmod(beam, tag_count)
        path_scores, history = extended_scores[beam], history[parents]
        history[:, 2:] = history[:, 1:-1]
        history[:, 1] = beam_tags
        backpointers.append(beam)
    tags, best = np.empty(spurt_count, dtype=int), 0
    for index in reversed(range(spurt_count)):
        best, tags[index] = divmod(backpointers[index][best], tag_count)
    return tags
