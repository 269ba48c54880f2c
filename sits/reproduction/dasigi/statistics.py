"""The counterparts of Tables 2, 3 and 5 of Dasigi et al. (2012): statistics of the threads."""

from collections import Counter

import pandas as pd

from sits.reproduction.results import Table
from sits.subgroups.dasigi.profiles import Profiles, compute_cluster_count

# Published values on Wikipedia and on CreateDebate.
type Published = dict[str, tuple[float, float]]
_CLUSTER_COUNTS: Published = {
    "Median number of discussants": (6, 29),
    "Predicted number of clusters": (2, 4),
    "Median number of actual classes": (3, 3),
}
_DATA_STATISTICS: Published = {
    "Threads": (117, 34),
    "Posts per thread": (15.5, 112),
    "Sentences per post": (4.5, 7.7),
    "Tokens per post": (78.9, 118.3),
    "Word types per post": (11.1, 10.6),
    "Discussants per thread": (6.5, 34.15),
    "Entities discovered per thread": (6.15, 32.7),
}
_ATTITUDE_COUNTS: Published = {
    "Positive sentences towards discussants": (5.15, 17.94),
    "Negative sentences towards discussants": (6.75, 40.38),
    "Positive sentences towards entities": (1.65, 8.85),
    "Negative sentences towards entities": (1.59, 8.53),
}
_CAPTION = (
    "`ours` is on all {count} labelled threads, without quoted text. The other columns are the "
    "published values on Wikipedia (wiki) and CreateDebate (cd). {note}"
)


def count_thread_contents(profiles: Profiles) -> dict[str, str | int]:
    """Return one thread's row of the `counts` that `build_statistics_tables` takes."""
    thread = profiles.thread
    discussant_signs: Counter[int] = Counter()
    for attitudes in profiles.discussant_attitudes:
        discussant_signs.update(sign for _, sign in attitudes.elements())
    entity_signs = Counter(sign for *_, sign in profiles.entity_sentences)
    return {
        "conversation": thread.name,
        "discussants": len(thread.speakers),
        "posts": len(thread.posts),
        "sentences": len(thread.sentences.texts),
        "tokens": len(thread.sentences.word_ids),
        "types": len(thread.word_counts[1]),
        "entities": len(profiles.entities),
        "discussant_positive": discussant_signs[1],
        "discussant_negative": discussant_signs[-1],
        "entity_positive": entity_signs[1],
        "entity_negative": entity_signs[-1],
    }


def build_statistics_tables(counts: pd.DataFrame, sides: pd.DataFrame) -> list[Table]:
    """Return the three tables for the threads in `sides`.

    Parameters
    ----------
    counts : DataFrame
        A row of `count_thread_contents` per thread.
    sides : DataFrame
        Output of `read_sides`.
    """
    counts = counts[counts["conversation"].isin(sides["conversation"])].set_index("conversation")
    means, median_size = counts.mean(), counts["discussants"].median()
    class_count = sides.groupby("conversation")["side"].nunique().median()
    per_post = means[["sentences", "tokens", "types"]] / means["posts"]
    tables = [
        (
            "subgroups_clusters",
            "Number of clusters (Dasigi et al., Table 2)",
            _CLUSTER_COUNTS,
            [median_size, compute_cluster_count(median_size), class_count],
            "The predicted number is the paper's rule applied to the median.",
        ),
        (
            "subgroups_data",
            "Statistics of the threads (Dasigi et al., Table 3)",
            _DATA_STATISTICS,
            [len(counts), means["posts"], *per_post, means["discussants"], means["entities"]],
            "Word types per post is a thread's vocabulary divided by its posts; the paper does "
            "not define it.",
        ),
        (
            "subgroups_attitudes",
            "Attitudinal sentences per thread (Dasigi et al., Table 5)",
            _ATTITUDE_COUNTS,
            means.filter(regex="_(?:positive|negative)$").tolist(),
            "VADER and capitalised phrases replace the paper's OpinionFinder and entity "
            "recogniser, so the counts compare only roughly.",
        ),
    ]
    return [
        Table(
            name,
            title,
            _CAPTION.format(count=len(counts), note=note),
            pd.DataFrame(
                [(row, value, *published[row]) for row, value in zip(published, ours, strict=True)],
                columns=["property", "ours", "paper_wiki", "paper_cd"],
            ),
        )
        for name, title, published, ours, note in tables
    ]
