"""Selection of each spurt's addressee from mentions, roles and the predicted antecedent."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from sits.agreement.arrays import BoolArray, IntArray
from sits.agreement.batches import UNKNOWN_PARENT, Batch, Genre
from sits.agreement.features.moderated import REBUTTAL_REQUEST, SECOND_PERSON, THIRD_PERSON
from sits.agreement.features.statements import MAX_SEARCH_CHARACTERS, find_statement
from sits.agreement.spurts import MIN_SUBSTANTIAL_WORDS
from sits.agreement.tags import AGREE, BACKCHANNEL, DISAGREE

MAX_HAND_OVER_WORDS = 11  # Excluding names; a longer turn of a moderator has content of its own
MAX_DIRECT_RESPONSE_WORDS = 6  # A reply this short responds to the preceding spurt
MAX_LOOKBACK_SPURTS = 30
_PREFIX_CHARACTERS = 200


class _Mention(NamedTuple):
    spurt: int  # The mentioned speaker's latest spurt
    start: int
    end: int
    is_vocative: bool


def select_antecedents(
    batch: Batch, antecedents: IntArray, tags: IntArray, is_answer: BoolArray
) -> IntArray:
    """Revise the antecedents that `reply_to` does not give.

    A name or title decides first. Otherwise a hand-over is skipped, and so is any turn of a
    moderator or the audience that relays another participant's position.

    Parameters
    ----------
    batch : Batch
    antecedents, tags : int arrays of shape (n_spurts,)
        The initial antecedents, and the tags predicted from them.
    is_answer : bool array of shape (n_spurts,)
        Answers keep their antecedent: the question.

    Returns
    -------
    int array of shape (n_spurts,)
    """
    selector = _Selector(batch)
    is_revisable = (batch.parents == UNKNOWN_PARENT) & (antecedents >= 0)
    is_revisable &= ~is_answer & (tags != BACKCHANNEL)
    revised = antecedents.copy()
    for index in np.flatnonzero(is_revisable).tolist():
        revised[index] = selector.select(
            index, antecedents[index], tags[index] in (AGREE, DISAGREE)
        )
    return revised


class _Selector:
    def __init__(self, batch: Batch) -> None:
        self.texts, self.is_moderated = batch.texts, batch.genre is Genre.MODERATED
        self.is_participant = batch.is_participant.tolist()
        self.lengths = batch.spurts.tokens.lengths.tolist()
        self.speaker_ids = batch.spurts.speaker_ids.tolist()
        self.conversation_ids = batch.spurts.conversation_ids.tolist()
        self.mentions: dict[int, list[_Mention]] = defaultdict(list)
        columns = (batch.mentions[name].tolist() for name in ("row", "start", "end", "is_vocative"))
        for spurt, row, *fields in zip(batch.mentioned_spurts.tolist(), *columns, strict=True):
            if spurt >= 0:
                self.mentions[row].append(_Mention(spurt, *fields))

    def select(self, index: int, antecedent: int, has_stance: bool) -> int:
        if (named := self._find_named_target(index, has_stance)) >= 0:
            return named
        if not self.is_participant[index]:
            return antecedent
        if self.is_participant[antecedent] and not self.is_moderated:
            return antecedent
        earlier = self._list_earlier_spurts(index)
        prompt = next((other for other in earlier if self._has_content(other, index)), antecedent)
        if self.is_participant[prompt]:
            return prompt
        rival = self._find_rival(index, prompt, earlier) if has_stance else -1
        return rival if rival >= 0 else prompt

    def _find_named_target(self, index: int, has_stance: bool) -> int:
        mentions, text = self.mentions.get(index), self.texts[index]
        if not mentions:
            return -1
        if not has_stance and not self.is_participant[index]:
            vocatives = [mention.spurt for mention in mentions if mention.is_vocative]
            return vocatives[-1] if vocatives else -1
        _, start, end = find_statement(text)
        in_statement = [mention for mention in mentions if start <= mention.start < end]
        in_prefix = [mention for mention in mentions if mention.start < MAX_SEARCH_CHARACTERS]
        for mention in in_statement + in_prefix:
            if self.is_participant[mention.spurt] and (has_stance or mention.is_vocative):
                return mention.spurt
        # A moderator's name is usually a courtesy, unless the stance is in the second person.
        if SECOND_PERSON.search(text, start, end):
            return next((mention.spurt for mention in in_prefix if mention.is_vocative), -1)
        return -1

    def _list_earlier_spurts(self, index: int) -> list[int]:
        """Return other speakers' spurts in the conversation, most recent first."""
        return [
            other
            for other in range(index - 1, max(index - MAX_LOOKBACK_SPURTS, 0) - 1, -1)
            if self.conversation_ids[other] == self.conversation_ids[index]
            and self.speaker_ids[other] != self.speaker_ids[index]
        ]

    def _has_content(self, other: int, index: int) -> bool:
        """Return whether spurt `index` can respond to `other`, which is no hand-over or filler."""
        is_direct = other == index - 1 and self.lengths[index] <= MAX_DIRECT_RESPONSE_WORDS
        if is_direct and (self.is_participant[other] or other not in self.mentions):
            return True
        if self.is_participant[other]:
            return self.lengths[other] >= MIN_SUBSTANTIAL_WORDS
        text = self.texts[other]
        name_words = sum(len(text[m.start : m.end].split()) for m in self.mentions.get(other, ()))
        word_count = self.lengths[other] - name_words
        is_question = "?" in text and not REBUTTAL_REQUEST.search(text)
        return word_count > MAX_HAND_OVER_WORDS or (is_question and word_count >= 4)

    def _find_rival(self, index: int, prompt: int, earlier: list[int]) -> int:
        """Return the participant whose position the non-participant's `prompt` relays, or -1."""
        text = self.texts[index]
        _, start, end = find_statement(text)
        if SECOND_PERSON.search(text, start, end):
            return -1
        named = [
            mention
            for mention in self.mentions.get(prompt, ())
            if self.is_participant[mention.spurt]
            and self.speaker_ids[mention.spurt] != self.speaker_ids[index]
        ]
        if references := [mention for mention in named if not mention.is_vocative]:
            return references[-1].spurt
        rivals = (other for other in earlier if self.is_participant[other])
        rival = next((other for other in rivals if self._has_content(other, index)), -1)
        # The rival spoke after the speaker's own last turn, and the prompt asks nothing new.
        is_pending = (
            self.speaker_ids[index] not in self.speaker_ids[rival:index]
            and "?" not in self.texts[prompt]
            and self.lengths[index] > MAX_DIRECT_RESPONSE_WORDS
        )
        is_requested = REBUTTAL_REQUEST.search(self.texts[prompt])
        has_third_person = THIRD_PERSON.search(text, 0, _PREFIX_CHARACTERS)
        return rival if is_pending or is_requested or has_third_person else -1
