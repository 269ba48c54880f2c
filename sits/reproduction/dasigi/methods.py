"""The predictions of the paper's conditions, of two baselines and of the default method."""

from typing import NamedTuple, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import eigsh

from sits.reproduction.dasigi.statistics import count_thread_contents
from sits.subgroups.block_model.graph import Graph
from sits.subgroups.block_model.grouping import regroup_with_history
from sits.subgroups.dasigi.profiles import build_profiles
from sits.subgroups.settings import Condition, SubgroupSettings
from sits.subgroups.signed import analyse_thread
from sits.subgroups.threads import build_threads

DEFAULT, UNLINKED, MAX_CUT = "sits", "sits, each thread alone", "max-cut, no text"


class MethodOutputs(NamedTuple):
    """The input of `build_dasigi_results`."""

    # By method name: `conversation, speaker, group`, and for DEFAULT also `confidence`
    predictions: dict[str, pd.DataFrame]
    thread_counts: pd.DataFrame  # A row of `count_thread_contents` per thread


def compute_max_cut(graph: Graph) -> NDArray[np.int64]:
    """Return a 0/1 label per speaker: the sign of the normalised replies' lowest eigenvector."""
    size = graph.speaker_count
    if size < 3 or not graph.replies.any():
        return np.arange(size) % 2
    replies = sparse.coo_array((graph.replies, graph.pairs.T), (size, size))
    replies = replies + replies.T
    scale = sparse.diags_array(np.maximum(replies.sum(axis=1), 1) ** -0.5)
    initial = np.random.default_rng(0).normal(size=size)
    _, vector = eigsh(scale @ replies @ scale, k=1, which="SA", v0=initial)
    return (vector[:, 0] > 0).astype(int)


def group_by_every_method(utterances: pd.DataFrame, settings: SubgroupSettings) -> MethodOutputs:
    """Run every method on the forum posts in `utterances`."""
    threads = build_threads(utterances)
    analyses = [analyse_thread(thread, settings) for thread in threads]
    graphs, profiles = [analysis.graph for analysis in analyses], build_profiles(threads, settings)
    linked = unlinked = [analysis.grouping for analysis in analyses]
    if settings.link_people:
        linked = regroup_with_history(threads, graphs, unlinked, settings)
    labels: dict[str, list[NDArray]] = {
        "one group": [np.zeros(graph.speaker_count) for graph in graphs],
        MAX_CUT: list(map(compute_max_cut, graphs)),
    }
    for condition in get_args(Condition):
        labels[condition.upper()] = [
            profile.cluster_speakers(condition, settings.seed) for profile in profiles
        ]
    labels[UNLINKED] = [grouping.labels for grouping in unlinked]
    labels[DEFAULT] = [grouping.labels for grouping in linked]
    keys = [(thread.name, name) for thread in threads for name in thread.speakers]
    speakers = pd.DataFrame(keys, columns=["conversation", "speaker"])
    predictions = {
        method: speakers.assign(group=np.concatenate(arrays)) for method, arrays in labels.items()
    }
    predictions[DEFAULT]["confidence"] = np.concatenate([item.confidence for item in linked])
    return MethodOutputs(predictions, pd.DataFrame(map(count_thread_contents, profiles)))
