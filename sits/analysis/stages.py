"""One function per stage of an analysis. The Python API and the workflow's rules both call these.

The two stages that need no further logic are called directly by both:
`sits.transcripts.reading.read_transcripts` and `sits.samplers.run.sample_chain`. Each function
imports its own stage, because every workflow job is a separate process that runs only one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import pandas as pd

    from sits.analysis.result import Result
    from sits.corpus.corpus import Corpus
    from sits.corpus.settings import PrepareSettings
    from sits.issues.agenda import Agenda
    from sits.issues.settings import IssueSettings
    from sits.posterior.pooling import Posterior
    from sits.regression.model import Regression
    from sits.regression.settings import RegressionSettings
    from sits.samplers.chain import Chain
    from sits.samplers.settings import ModelSettings
    from sits.subgroups.settings import SubgroupSettings
    from sits.transcripts.reading import Reading

# The output of `tag_agreement`; "auto" to compute it where it applies; None to do without.
type Agreement = pd.DataFrame | Literal["auto"] | None


def supports_agreement(language: str) -> bool:
    """Return whether the agreement tagger applies to the ISO 639-1 code `language`."""
    return language == "en"


def list_participants(reading: Reading, **sheets: Any) -> pd.DataFrame:
    """Return the attributes by conversation and speaker, from input columns and sheets."""
    from sits.regression.covariates import build_participant_table, summarize_metadata

    metadata = summarize_metadata(reading.utterances, reading.metadata)
    return build_participant_table(
        reading.utterances, speakers=reading.speakers, metadata=metadata, **sheets
    )


def prepare_corpus(
    table: pd.DataFrame,
    settings: PrepareSettings,
    former_names: Mapping[str, str] | None = None,
    *,
    with_evidence: bool = True,
) -> Corpus:
    """Tokenise `table`, which has a row per utterance or per turn.

    A word among the `former_names` of renamed people is shown as the new name in topics and
    keywords; the tokens are unaffected.
    """
    from sits.corpus import prepare
    from sits.transcripts.redaction import NameRedactor

    corpus = prepare.prepare_corpus(table, settings, with_evidence=with_evidence)
    redactor = NameRedactor(former_names or {}, corpus.speakers)
    return replace(corpus, vocabulary=list(map(redactor.redact, corpus.vocabulary)))


def fit_model(
    corpus: Corpus,
    settings: ModelSettings,
    *,
    chain_count: int,
    seed: int,
    core_count: int | None,
    show_progress: bool,
    agreement: Agreement,
) -> Result:
    """Sample the chains in threads and pool them. The workflow runs a job per chain instead."""
    import joblib

    from sits.samplers.parallel import sample_chains

    chain_count, core_count = settings.count_chains(chain_count), core_count or joblib.cpu_count()
    chains = sample_chains(corpus.tokens, settings, seed, chain_count, core_count, show_progress)
    return pool_chains(corpus, chains, agreement)


def pool_chains(
    corpus: Corpus, chains: Sequence[Chain], agreement: Agreement = None, **study: Any
) -> Result:
    """Pool the draws of `chains`, all sampled from `corpus`. `study` is passed to `Result`."""
    from sits.analysis.result import Result
    from sits.posterior.pooling import Posterior

    return Result(Posterior(corpus, chains), agreement, **study)


def tag_agreement(table: pd.DataFrame, participants: pd.DataFrame) -> pd.DataFrame:
    """Return a row per spurt of `table`, using any roles in `participants`."""
    from sits.agreement import tagging
    from sits.analysis.roles import select_roles
    from sits.transcripts.utterances import normalize_utterances

    return tagging.tag_agreement(normalize_utterances(table), select_roles(participants))


def detect_subgroups(
    table: pd.DataFrame,
    participants: pd.DataFrame,
    agreement: Agreement,
    settings: SubgroupSettings,
) -> pd.DataFrame:
    """Return a row per conversation and speaker of `table`, with the speaker's subgroup."""
    from sits.analysis.roles import select_roles
    from sits.subgroups import detect
    from sits.transcripts.utterances import normalize_utterances

    utterances, roles = normalize_utterances(table), select_roles(participants)
    return detect.detect_subgroups(utterances, agreement, settings, roles)


def find_issues(posterior: Posterior, settings: IssueSettings | None) -> Agenda:
    """Group the passages of all conversations into issues."""
    from sits.issues.agenda import Agenda

    return Agenda(posterior, settings)


def fit_regression(
    result: Result,
    participants: pd.DataFrame,
    settings: RegressionSettings,
    agenda: Agenda | None = None,
) -> Regression:
    """Fit a regression over the draws. An outcome that needs issues uses `result`'s by default."""
    from sits.regression import model

    if agenda is None and model.needs_issues(settings):
        agenda = result.agenda
    return model.fit_regression(result, participants, settings, agenda)


def measure_sensitivity(
    chosen: Posterior, variants: Iterable[tuple[str, Posterior]]
) -> pd.DataFrame:
    """Compare the ranking of `chosen` with that of each labelled variant, holding one at a time."""
    from sits.posterior.sensitivity import build_sensitivity_table

    speakers = {label: posterior.speakers for label, posterior in variants}
    return build_sensitivity_table(chosen.speakers, speakers)
