"""Reference tags and addressees derived from MRDA's dialogue acts and adjacency pairs.

Only training and evaluation use them. AGREE and DISAGREE include yes/no answers.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sits.agreement.arrays import BoolArray, IntArray
from sits.agreement.candidates import Candidates
from sits.agreement.spurts import Spurts, build_text_spurts, build_timed_spurts
from sits.agreement.tags import AGREE, BACKCHANNEL, DISAGREE, OTHER, UNLABELLED

_TAG_PRECEDENCE = (DISAGREE, AGREE, OTHER, BACKCHANNEL, UNLABELLED)
_BACKCHANNEL_ACTS = {"b", "bk", "bh"}
# General, floor and disruption acts, which may accompany a backchannel.
_NEUTRAL_ACTS = {"s", "qy", "qw", "qr", "qrr", "qo", "qh", "fg", "fh", "h", "%", "%-", "%--", "x"}
_PAIR_PART = re.compile(r"(\d+)([ab])(?:-\d+)?(\+*)")


@dataclass(frozen=True)
class LabelledSpurts:
    """Spurts with reference labels. Each array has shape (n_spurts,).

    Attributes
    ----------
    spurts : Spurts
    tags : int array
    addressee_ids : int array
        A value of `spurts.speaker_ids`, or -1 outside the second part of an adjacency pair.
    starts_second_part : bool array
        Whether the second part of an adjacency pair starts in the spurt.
    """

    spurts: Spurts
    tags: IntArray
    addressee_ids: IntArray
    starts_second_part: BoolArray

    @classmethod
    def from_utterances(cls, utterances: pd.DataFrame, timed: bool = True) -> Self:
        """Label spurts, or turns if not `timed`, from the columns `act` and `pairs`."""
        spurts, membership = (build_timed_spurts if timed else build_text_spurts)(utterances)
        rows, spurt_indices = membership["utterance"].to_numpy(), membership["spurt"].to_numpy()
        acts = utterances["act"].fillna("")
        ranks = acts.map({act: _TAG_PRECEDENCE.index(map_act_to_tag(act)) for act in acts.unique()})
        best_ranks = ranks.iloc[rows].groupby(spurt_indices).min().to_numpy()

        speaker_ids = np.empty(len(utterances), dtype=int)
        speaker_ids[rows] = spurts.speaker_ids[spurt_indices]
        addressee_ids, is_start = _resolve_adjacency_pairs(utterances, speaker_ids)
        is_start = is_start[rows] & ~membership["utterance"].duplicated().to_numpy()
        responses = membership.assign(addressee=addressee_ids[rows], is_start=is_start)
        responses = responses[responses["addressee"] >= 0].drop_duplicates("spurt")
        responses = responses.set_index("spurt")
        return cls(
            spurts,
            np.array(_TAG_PRECEDENCE)[best_ranks],
            responses["addressee"].reindex(spurts.indices, fill_value=-1).to_numpy(),
            responses["is_start"].reindex(spurts.indices, fill_value=False).to_numpy(),
        )

    def build_ranking_cases(self) -> tuple[Candidates, IntArray]:
        """Return the candidates of each second part, and the correct candidate's column or -1."""
        candidates = Candidates.from_spurts(self.spurts, np.flatnonzero(self.starts_second_part))
        speaker_ids = self.spurts.get_speaker_ids(candidates.indices)
        is_correct = speaker_ids == self.addressee_ids[candidates.queries, None]
        return candidates, np.where(is_correct.any(axis=1), is_correct.argmax(axis=1), -1)


def map_act_to_tag(act: str) -> int:
    """Return the tag of an MRDA dialogue act label such as "s^aa"."""
    components = set(re.split(r"[\^.|:]", act)) - {""}
    if components <= {"z", "x"}:
        return UNLABELLED
    if components & {"ar", "arp", "nd", "ng"}:
        return DISAGREE
    if components & {"aa", "aap", "na"}:
        return AGREE
    if components & _BACKCHANNEL_ACTS and components <= _BACKCHANNEL_ACTS | _NEUTRAL_ACTS:
        return BACKCHANNEL
    return OTHER


def _resolve_adjacency_pairs(
    utterances: pd.DataFrame, speaker_ids: IntArray
) -> tuple[IntArray, BoolArray]:
    """Return, for each utterance's first `b` part, the `a` speaker and whether it starts here."""
    parts_by_row = [_PAIR_PART.findall(pairs) for pairs in utterances["pairs"].fillna("").tolist()]
    conversations = utterances["conversation"].tolist()
    first_part_rows = defaultdict(list)
    for row, parts in enumerate(parts_by_row):
        for pair, part_type, _ in parts:
            if part_type == "a":
                first_part_rows[conversations[row], pair].append(row)
    addressee_ids, is_start = np.full(len(utterances), -1), np.zeros(len(utterances), dtype=bool)
    for row, parts in enumerate(parts_by_row):
        for pair, _, continuation in [part for part in parts if part[1] == "b"][:1]:
            other_rows = [
                other
                for other in first_part_rows[conversations[row], pair]
                if speaker_ids[other] != speaker_ids[row]
            ]
            if other_rows:
                nearest = other_rows[np.abs(np.array(other_rows) - row).argmin()]
                addressee_ids[row], is_start[row] = speaker_ids[nearest], not continuation
    return addressee_ids, is_start
