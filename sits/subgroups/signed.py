"""The default method, `signed`: it selects the model of each conversation by its genre."""

from typing import NamedTuple

from sits.subgroups.attitudes import find_attitudes
from sits.subgroups.block_model.graph import Graph, build_graph
from sits.subgroups.block_model.grouping import Grouping, group_thread
from sits.subgroups.debate_features import extract_debate_features
from sits.subgroups.debates import MIN_DEBATE_PROBABILITY, estimate_debate_probability, group_debate
from sits.subgroups.settings import SubgroupSettings
from sits.subgroups.threads import Thread
from sits.subgroups.ties import Link, link_attitudes, link_replies


class ThreadAnalysis(NamedTuple):
    """One conversation's grouping, before evidence from other conversations is added."""

    graph: Graph
    grouping: Grouping
    links: list[Link]
    is_debate: bool  # A spoken debate


def analyse_thread(thread: Thread, settings: SubgroupSettings) -> ThreadAnalysis:
    """Group the participants of `thread` by the debate model or by the general block model."""
    attitudes = find_attitudes(thread)
    graph, links = build_graph(thread, attitudes), link_attitudes(thread, attitudes)
    if thread.is_spoken:
        features = extract_debate_features(thread, attitudes)
        if features.contacts and estimate_debate_probability(features) > MIN_DEBATE_PROBABILITY:
            grouping = group_debate(features, settings)
            return ThreadAnalysis(graph, grouping, links + features.links, True)
    else:
        links += link_replies(thread, attitudes)
    return ThreadAnalysis(graph, group_thread(graph, thread.is_participant, settings), links, False)
