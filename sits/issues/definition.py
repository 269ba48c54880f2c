"""The issues themselves, which depend on the text alone and can be applied to another corpus."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import Stemmer
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from sits.corpus.corpus import Corpus
from sits.issues.assignment import apply_codebook, assign_passages, discover_issues
from sits.issues.descriptions import extract_keywords, select_excerpts
from sits.issues.passages import Passages, build_indicator
from sits.issues.settings import IssueSettings
from sits.issues.sheets import read_codebook, read_issue_names
from sits.issues.word_vectors import compute_word_weights, find_name_words

_NAME_KEYWORD_COUNT = 3
_NEUTRAL_SHIFT_PROBABILITY = 0.05  # Replaces the model's, so that no result depends on the seed


@dataclass(frozen=True, eq=False)
class IssueDefinition:
    """The issues, independently of any draws and of any corpus's word indices."""

    word_scores: pd.DataFrame  # A row per term: `term`, and a column per row of `issue_sheet`
    issue_sheet: pd.DataFrame  # As in `Agenda`
    keywords: pd.DataFrame  # A row per merged issue; its list of words is in `keywords`
    excerpts: pd.DataFrame  # From `select_excerpts`

    @classmethod
    def from_corpus(cls, corpus: Corpus, settings: IssueSettings) -> Self:
        """Discover the issues of `corpus`, or adapt those of `settings.codebook` to it."""
        passages = Passages.from_corpus(corpus)
        weights = compute_word_weights(passages.blocks.counts, find_name_words(corpus))
        codebook = read_codebook(settings.codebook) if settings.codebook else None
        # Threaded sums differ in their last bits, which k-means would amplify.
        with threadpool_limits(1):
            if codebook is None:
                scores = discover_issues(corpus, passages.blocks, weights, settings.count)
            else:
                scores = apply_codebook(corpus, passages.blocks, weights, codebook)
        probability = np.full(len(corpus.turns), _NEUTRAL_SHIFT_PROBABILITY)
        shares = assign_passages(passages, scores, probability, np.zeros(len(corpus.turns)))
        keywords = extract_keywords(passages, shares, corpus.vocabulary, weights)
        sheet = pd.DataFrame(
            {
                "issue": np.arange(1, len(keywords) + 1),
                "name": _name_issues(keywords) if codebook is None else codebook["name"],
                "keywords": [", ".join(words) for words in keywords],
            }
        )
        if settings.sheet:
            sheet["name"] = read_issue_names(settings.sheet, sheet)
        merged_issue = pd.factorize(sheet["name"])[0]
        shares = shares @ build_indicator(merged_issue).T
        typicality = compute_typicality(passages, scores, merged_issue)
        return cls(
            pd.DataFrame(scores).rename(columns=str).assign(term=_list_terms(corpus)),
            sheet,
            pd.DataFrame(
                {"keywords": extract_keywords(passages, shares, corpus.vocabulary, weights)}
            ),
            select_excerpts(corpus.turns, passages, shares, typicality),
        )

    def get_word_scores(self, corpus: Corpus) -> NDArray[np.float32]:
        """Return shape (corpus.tokens.n_words, n_issues). An unknown word scores 0."""
        scores = self.word_scores.drop_duplicates("term").set_index("term")
        return scores.reindex(_list_terms(corpus), fill_value=0).to_numpy(np.float32)


def compute_typicality(passages: Passages, word_scores: NDArray, merged_issue: NDArray) -> NDArray:
    """Return each passage's score for each merged issue, from its own words alone."""
    # Square roots of the counts keep a passage that repeats one word from ranking first.
    scores = passages.counts.sqrt() @ word_scores
    return pd.DataFrame(scores.T).groupby(merged_issue).max().to_numpy().T


def _list_terms(corpus: Corpus) -> list[str]:
    """Return a key per word that is equal in all corpora, which may spell a stem differently."""
    if corpus.settings.stem:
        return Stemmer.Stemmer(corpus.settings.language).stemWords(corpus.vocabulary)
    return corpus.vocabulary


def _name_issues(keywords: list[list[str]]) -> list[str]:
    """Return a distinct name per issue, from its first keywords."""
    names: list[str] = []
    for number, words in enumerate(keywords, 1):
        name = ", ".join(words[:_NAME_KEYWORD_COUNT])
        names.append(name if name and name not in names else f"{name} ({number})".strip())
    return names
