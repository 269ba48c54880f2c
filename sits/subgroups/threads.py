"""The input of both methods: posts without quoted text, and their reply structure."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from sits.agreement.mentions import find_mentions
from sits.agreement.roles import PARTICIPANT, infer_roles
from sits.subgroups.cues import split_sentences
from sits.subgroups.tokens import Sentences, Vocabulary, tokenise_sentences
from sits.subgroups.vectors import sum_by_cell
from sits.transcripts.quotes import MISSING_PARENT, NO_PARENT, remove_quotations
from sits.transcripts.speakers import NO_AUTHOR
from sits.transcripts.turns import merge_into_turns

AgreementInput = pd.DataFrame | Literal["auto"] | None

# The readers give each authorless post a unique name; in a DataFrame several may share one.
_DELETED_NAMES = NO_AUTHOR - {"anonymous", "guest"}
_LABEL_SIGNS = {"agree": 1, "disagree": -1}
_MIN_TAG_PROBABILITY = 0.5
_POST_COLUMNS = ["turn", "speaker", "text", "parent", "quotations", "quoted_words"]


@dataclass(slots=True)
class Post:
    """A forum post or a spoken turn."""

    turn: int
    author: int  # Index into Thread.speakers
    sentences: range  # Indices into Thread.sentences
    quotation_count: int
    quoted_word_count: int
    has_missing_parent: bool  # Its reply_to names a post that is not in the data
    parent: int | None = None  # Index into Thread.posts
    tag: tuple[int, int] | None = None  # Speech only: the sign and the sentence of a firm tag


class Mention(NamedTuple):
    """A name or title that refers to another speaker."""

    sentence: int  # Index into Thread.sentences
    start: int  # Character offsets in that sentence
    end: int
    target: int  # Index into Thread.speakers
    is_vocative: bool


@dataclass
class Thread:
    """A forum thread or a spoken conversation."""

    name: str
    is_spoken: bool  # No post has a reply_to, so parents are predicted
    speakers: list[str]  # One entry per post of a deleted author
    posts: list[Post]
    sentences: Sentences
    roles: list[str]  # Per speaker; in forums everyone is a PARTICIPANT
    mentions: list[Mention] = field(default_factory=list)  # Speech only

    @cached_property
    def is_participant(self) -> NDArray[np.bool_]:
        return np.array(self.roles) == PARTICIPANT

    @cached_property
    def post_authors(self) -> NDArray[np.int64]:
        return np.array([post.author for post in self.posts])

    @cached_property
    def sentence_posts(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.posts)), [len(post.sentences) for post in self.posts])

    @cached_property
    def sentence_authors(self) -> NDArray[np.int64]:
        return self.post_authors[self.sentence_posts]

    @cached_property
    def word_counts(self) -> tuple[sparse.csr_array, NDArray[np.integer]]:
        """Counts of shape (n_speakers, n_distinct_words), and the word id of each column."""
        authors = self.sentence_authors[self.sentences.token_sentences]
        ones = np.ones(len(authors))
        return sum_by_cell(authors, self.sentences.word_ids, ones, len(self.speakers))[:2]

    def get_addressee(self, post: Post) -> int | None:
        """Return the author of the parent of `post`, or None for no parent or a self-reply."""
        if post.parent is None or self.posts[post.parent].author == post.author:
            return None
        return self.posts[post.parent].author


def is_deleted(speaker: str) -> bool:
    """Return whether `speaker` is a placeholder such as "[deleted]"."""
    return speaker.lower() in _DELETED_NAMES


def build_threads(
    utterances: pd.DataFrame,
    agreement: AgreementInput = "auto",
    speakers: pd.DataFrame | None = None,
) -> list[Thread]:
    """Tokenise the utterances, remove quoted text and resolve each post's parent.

    Parameters
    ----------
    utterances : DataFrame
        Columns `conversation, speaker, text`, and for forums `id, reply_to`.
    agreement : DataFrame, "auto" or None
        Output of `tag_agreement`, which gives spoken turns their parents. "auto" computes it.
    speakers : DataFrame, optional
        The speaker sheet, whose `role` overrides the inferred roles in speech.

    Returns
    -------
    list of Thread
        One per conversation, in input order.
    """
    turns = merge_into_turns(utterances)
    turns = turns.drop(columns="text").join(remove_quotations(turns))
    vocabulary = Vocabulary()
    records = turns[_POST_COLUMNS].to_numpy()
    threads = {
        str(name): _build_thread(str(name), records[rows].tolist(), int(rows[0]), vocabulary)
        for name, rows in turns.groupby("conversation", sort=False).indices.items()
    }
    spoken = {name: thread for name, thread in threads.items() if thread.is_spoken}
    if spoken:
        _set_roles_and_mentions(spoken, turns[turns["conversation"].isin(spoken)], speakers)
    if spoken and agreement is not None:
        if isinstance(agreement, str):
            from sits.agreement.tagging import tag_agreement  # Forums do not need the tagger.

            speech = utterances[utterances["conversation"].astype(str).isin(spoken)]
            agreement = tag_agreement(speech)
        _set_predicted_parents(spoken, agreement)
    return list(threads.values())


def _build_thread(name: str, records: list[list], first_row: int, vocabulary: Vocabulary) -> Thread:
    is_spoken = all(parent == NO_PARENT for _, _, _, parent, *_ in records)
    speaker_indices: dict[str, int] = {}
    speakers: list[str] = []
    posts: list[Post] = []
    texts: list[str] = []
    for turn, speaker, text, parent, quotations, quoted_words in records:
        if speaker not in speaker_indices or is_deleted(speaker):
            speaker_indices[speaker] = len(speakers)
            speakers.append(speaker)
        start = len(texts)
        texts += split_sentences(text)
        post = Post(
            turn=turn,
            author=speaker_indices[speaker],
            sentences=range(start, len(texts)),
            quotation_count=quotations,
            quoted_word_count=quoted_words,
            has_missing_parent=parent == MISSING_PARENT,
        )
        if parent >= 0:
            post.parent = parent - first_row
        elif is_spoken and posts:
            post.parent = len(posts) - 1
        posts.append(post)
    sentences = tokenise_sentences(texts, vocabulary)
    return Thread(name, is_spoken, speakers, posts, sentences, [PARTICIPANT] * len(speakers))


def _set_roles_and_mentions(
    threads: dict[str, Thread], turns: pd.DataFrame, speakers: pd.DataFrame | None
) -> None:
    mentions = find_mentions(turns)
    roles = infer_roles(turns, speakers, mentions).set_index(["conversation", "speaker"])["role"]
    role_by_key, speaker_indices = roles.to_dict(), {}
    for name, thread in threads.items():
        thread.roles = [role_by_key[name, speaker] for speaker in thread.speakers]
        speaker_indices[name] = {speaker: index for index, speaker in enumerate(thread.speakers)}
    rows = turns[["conversation", "turn", "text"]].to_numpy().tolist()
    for row, records in groupby(mentions.to_numpy().tolist(), key=itemgetter(0)):
        name, turn, text = rows[row]
        thread, offsets, position = threads[name], [], 0
        indices = thread.posts[turn - 1].sentences
        for index in indices:
            offsets.append(text.index(thread.sentences.texts[index], position))
            position = offsets[-1] + len(thread.sentences.texts[index])
        for _, target, start, end, is_vocative in records:
            rank = bisect_right(offsets, start) - 1
            span = start - offsets[rank], end - offsets[rank]
            target_index = speaker_indices[name][target]
            thread.mentions.append(Mention(indices[rank], *span, target_index, is_vocative))


def _set_predicted_parents(threads: dict[str, Thread], agreement: pd.DataFrame) -> None:
    """Take each turn's parent from its first agreeing or disagreeing spurt, else its first."""
    if agreement.empty:
        return
    spurts = agreement[agreement["addressee_turn"] > 0]
    # A table that a user edited may have labels only.
    probabilities = spurts.reindex(columns=["p_agree", "p_disagree"]).max(axis=1)
    signs = spurts["label"].map(_LABEL_SIGNS).mask(probabilities < _MIN_TAG_PROBABILITY)
    spurts = spurts.assign(sign=signs.fillna(0).astype(int), quote=spurts.get("quote", ""))
    spurts = spurts.sort_values("sign", key=lambda sign: sign == 0, kind="stable")
    first_spurts = spurts.drop_duplicates(["conversation", "turn"]).fillna({"quote": ""})
    columns = ["conversation", "turn", "addressee_turn", "sign", "quote"]
    for name, turn, addressee_turn, sign, quote in first_spurts[columns].to_numpy().tolist():
        if name in threads:
            post, texts = threads[name].posts[turn - 1], threads[name].sentences.texts
            post.parent = addressee_turn - 1
            if sign and post.sentences:
                matches = (index for index in post.sentences if quote[:20] in texts[index])
                post.tag = sign, next(matches, post.sentences[0])
