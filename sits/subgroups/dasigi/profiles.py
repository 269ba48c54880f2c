"""Attitude profiles, clustered by single linkage on cosine distance."""

import math
import re
from collections import Counter, defaultdict
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction import DictVectorizer

from sits.core.errors import InputError
from sits.corpus.words import is_stop_word, strip_clitics
from sits.subgroups.cues import SECOND_PERSON, compute_polarity
from sits.subgroups.dasigi.topics import fit_post_topics
from sits.subgroups.settings import SubgroupSettings
from sits.subgroups.threads import Thread
from sits.subgroups.vectors import normalise_rows

MAX_SPEAKERS = 5000  # Single linkage compares all pairs
_MIN_POLARITY = 0.05  # VADER's recommended threshold
_CAPITALISED_PHRASE = re.compile(r"\b[A-ZÀ-Þ][\w'’&-]+(?: [A-ZÀ-Þ][\w'’&-]+)*")


def find_entities(sentence: str, known_entities: frozenset[str] = frozenset()) -> set[str]:
    """Return the capitalised phrases of `sentence`, in lower case and without stop words.

    A single sentence-initial word counts only if it is in `known_entities`.
    """
    entities = set()
    for match in _CAPITALISED_PHRASE.finditer(sentence) if not sentence.isupper() else ():
        words = [strip_clitics(word) for word in match[0].lower().replace("’", "'").split()]
        name = " ".join(word for word in words if not is_stop_word(word))
        is_initial = len(words) == 1 and not any(map(str.isalnum, sentence[: match.start()]))
        if name and (not is_initial or name in known_entities):
            entities.add(name)
    return entities


class Profiles:
    """The feature blocks of a thread, named as in the paper; each has a row per speaker.

    Parameters
    ----------
    thread : Thread
    topics : float array of shape (n_posts, n_topics), or None
        Output of `fit_post_topics`; only the `ia` block needs it.
    """

    def __init__(self, thread: Thread, topics: NDArray[np.float64] | None) -> None:
        if len(thread.speakers) > MAX_SPEAKERS:
            raise InputError(
                f"Conversation {thread.name} has {len(thread.speakers):,} speakers; the methods of "
                f"Dasigi et al. accept at most {MAX_SPEAKERS:,}. Use the method 'signed'."
            )
        self.thread, self.topics = thread, topics

    def _create_counters(self) -> list[Counter]:
        return [Counter() for _ in self.thread.speakers]

    @cached_property
    def discussant_attitudes(self) -> list[Counter]:
        """Per speaker, counts of polar second-person sentences by `(addressee, sign)`."""
        counts = self._create_counters()
        sentences = self.thread.sentences
        for index in np.flatnonzero(sentences.contains_any(SECOND_PERSON)):
            post = self.thread.posts[self.thread.sentence_posts[index]]
            addressee = self.thread.get_addressee(post)
            if addressee is not None and (sign := _get_polarity_sign(sentences.texts[index])):
                counts[post.author][addressee, sign] += 1
        return counts

    @cached_property
    def entities(self) -> frozenset[str]:
        return frozenset().union(*map(find_entities, self.thread.sentences.texts))

    @cached_property
    def entity_sentences(self) -> list[tuple[int, list[str], int]]:
        """The author, the entities and the sign of each polar sentence that has an entity."""
        texts = self.thread.sentences.texts
        return [
            (author, sorted(names), sign)
            for author, text in zip(self.thread.sentence_authors, texts, strict=True)
            if (names := find_entities(text, self.entities)) and (sign := _get_polarity_sign(text))
        ]

    @cached_property
    def sd(self) -> sparse.csr_array:
        """Counts of polar sentences with a second-person pronoun, by addressee and sign."""
        return _vectorise_counts(self.discussant_attitudes)

    @cached_property
    def se(self) -> sparse.csr_array:
        """Counts of polar sentences, by entity and sign."""
        counts = self._create_counters()
        for author, names, sign in self.entity_sentences:
            counts[author].update((name, sign) for name in names)
        return _vectorise_counts(counts)

    @cached_property
    def ia(self) -> sparse.csr_array:
        """Per other speaker, the mean topic mixture of the sentences that the two exchange."""
        assert self.topics is not None
        totals: defaultdict[tuple[int, int], NDArray] = defaultdict(lambda: np.zeros(1))
        for post, topics in zip(self.thread.posts, self.topics, strict=True):
            if (addressee := self.thread.get_addressee(post)) is not None and topics.any():
                for pair in (post.author, addressee), (addressee, post.author):
                    totals[pair] = totals[pair] + topics
        speaker_count, topic_count = len(self.thread.speakers), self.topics.shape[1]
        speakers, others = np.array(list(totals), dtype=int).reshape(-1, 2).T
        mixtures = np.reshape([total / total.sum() for total in totals.values()], -1)
        columns = (others[:, None] * topic_count + np.arange(topic_count)).ravel()
        shape = speaker_count, speaker_count * topic_count
        return sparse.csr_array((mixtures, (speakers.repeat(topic_count), columns)), shape)

    @cached_property
    def swd(self) -> sparse.csr_array:
        """Word counts."""
        counts = self._create_counters()
        for index, author in enumerate(self.thread.sentence_authors):
            counts[author].update(self.thread.sentences.get_words(index))
        return _vectorise_counts(counts)

    def cluster_speakers(self, condition: str, seed: int) -> NDArray[np.int64]:
        """Return a label per speaker; -1 for an empty profile, whose cosine is undefined.

        Parameters
        ----------
        condition : str
            "rand", or block names joined by "+".
        seed : int
            Used by "rand" only.
        """
        speaker_count = len(self.thread.speakers)
        cluster_count = compute_cluster_count(speaker_count)
        if condition == "rand":
            rng = np.random.default_rng([seed, *self.thread.name.encode()])
            return rng.integers(cluster_count, size=speaker_count)
        blocks = [getattr(self, name) for name in condition.split("+")]
        unit = normalise_rows(sparse.hstack(blocks, format="csr"))
        non_empty = np.flatnonzero(np.diff(unit.indptr))
        labels = np.full(speaker_count, -1)
        labels[non_empty] = 0
        if len(non_empty) > 1:
            distances = (1 - (unit[non_empty] @ unit[non_empty].T).toarray()).clip(0)
            labels[non_empty] = AgglomerativeClustering(
                min(cluster_count, len(non_empty)), metric="precomputed", linkage="single"
            ).fit_predict(distances)
        return labels


def compute_cluster_count(speaker_count: float) -> int:
    """Return the paper's number of clusters, the ceiling of sqrt(`speaker_count` / 2)."""
    return math.ceil(math.sqrt(speaker_count / 2))


def _vectorise_counts(counts: list[Counter]) -> sparse.csr_array:
    if not any(counts):
        return sparse.csr_array((len(counts), 1))
    return sparse.csr_array(DictVectorizer(sort=False).fit_transform(counts))


def _get_polarity_sign(sentence: str) -> int:
    polarity = compute_polarity(sentence)
    return int(polarity >= _MIN_POLARITY) - int(polarity <= -_MIN_POLARITY)


def build_profiles(
    threads: list[Thread], settings: SubgroupSettings, fit_topics: bool = True
) -> list[Profiles]:
    """Return the profiles of each thread. Without `fit_topics` they lack the `ia` block."""
    topics = fit_post_topics(threads, settings) if fit_topics else [None] * len(threads)
    return [Profiles(*arguments) for arguments in zip(threads, topics, strict=True)]
