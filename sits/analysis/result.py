"""The result of an analysis: a posterior, and the tables derived from it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from sits.analysis import stages
from sits.analysis.roles import select_roles
from sits.core.validation import validate_settings
from sits.influence.scores import build_influence_table
from sits.issues.settings import IssueSettings
from sits.posterior.pooling import Posterior
from sits.posterior.variants import list_variants
from sits.regression import covariates
from sits.regression.settings import RegressionSettings
from sits.regression.tendencies import ConversationTendencies
from sits.regression.turn_draws import build_turn_draws

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sits.issues.agenda import Agenda
    from sits.regression.model import Regression


class Result(Posterior):
    """A posterior, with the agreement, influence, issues and regressions that build on it.

    Parameters
    ----------
    posterior : Posterior
        The pooled chains. Its draws and cached tables are shared, not copied.
    agreement : DataFrame, "auto" or None
        The output of `sits.tag_agreement`. "auto" tags an English corpus on first use, and None
        computes influence without tags.
    participants : DataFrame, optional
        Attributes by conversation and speaker, from `build_participant_table`.
    issues : IssueSettings, optional
        The settings of `agenda`.
    regressions : mapping of str to RegressionSettings, optional
        The settings of `regressions`.
    """

    def __init__(
        self,
        posterior: Posterior,
        agreement: stages.Agreement = "auto",
        *,
        participants: pd.DataFrame | None = None,
        issues: IssueSettings | None = None,
        regressions: Mapping[str, RegressionSettings] | None = None,
    ) -> None:
        vars(self).update(vars(posterior))
        for name in ("influence", "participants", "agenda", "regressions"):
            vars(self).pop(name, None)
        self._agreement = agreement
        self._metadata = self.corpus.participants if participants is None else participants
        self._issue_settings, self._regression_settings = issues, regressions or {}

    @property
    def posterior(self) -> Posterior:
        return self

    @property
    def agreement(self) -> pd.DataFrame | None:
        """A row per spurt with its addressee and tag, or None if the corpus is not tagged."""
        if isinstance(self._agreement, str):
            corpus = self.corpus
            table = corpus.turns if corpus.utterances is None else corpus.utterances
            is_supported = stages.supports_agreement(corpus.settings.language)
            self._agreement = (
                stages.tag_agreement(table, self.participants) if is_supported else None
            )
        return self._agreement

    @cached_property
    def influence(self) -> pd.DataFrame:
        """A row per conversation and speaker; docs/influence.md defines the columns."""
        tendencies = self.speakers.set_index("speaker")["tendency"]
        roles = select_roles(self.participants)
        return build_influence_table(
            self.corpus, self.turn_shifts, tendencies, self.agreement, roles
        )

    @cached_property
    def participants(self) -> pd.DataFrame:
        """A row per conversation and speaker, with the attributes that regressions can use."""
        return covariates.build_participant_table(self.corpus.turns, metadata=self._metadata)

    @property
    def conversations(self) -> pd.DataFrame:
        """A row per conversation, with the attributes that are constant within each."""
        return covariates.build_conversation_table(self.participants)

    @property
    def conversation_tendencies(self) -> pd.DataFrame:
        """A partially pooled tendency per conversation and speaker; see docs/regression.md."""
        return self._conversation_tendencies.table

    @cached_property
    def _conversation_tendencies(self) -> ConversationTendencies:
        return ConversationTendencies(self)

    @cached_property
    def turn_draws(self) -> pd.DataFrame:
        """A subsample of the draws in long form: `conversation, turn, speaker, draw, shift`."""
        return build_turn_draws(self)

    @cached_property
    def agenda(self) -> Agenda:
        """The issues and each speaker's part in them; see docs/issues.md."""
        return stages.find_issues(self, self._issue_settings)

    @cached_property
    def regressions(self) -> dict[str, Regression]:
        """The regressions of the config, by name."""
        named = self._regression_settings.items()
        return {
            name: stages.fit_regression(self, self.participants, settings)
            for name, settings in named
        }

    def compare_within(self, conversation: str) -> pd.DataFrame:
        """Compare each pair of speakers by their tendencies in `conversation`."""
        return self._conversation_tendencies.compare(conversation)

    def find_issues(self, **settings: Any) -> Agenda:
        """Return the issues under the settings `count`, `codebook` and `sheet`."""
        return stages.find_issues(self, validate_settings(IssueSettings, settings))

    def regress(
        self,
        formula: str,
        *,
        speakers: covariates.Sheet | None = None,
        conversations: covariates.Sheet | None = None,
        participants: covariates.Sheet | None = None,
        agenda: Agenda | None = None,
        **settings: Any,
    ) -> Regression:
        """Regress shifts on attributes, over the draws; see docs/regression.md.

        Parameters
        ----------
        formula : str
            Such as "shift ~ party * treatment + (1 | speaker)".
        speakers, conversations, participants : DataFrame or path, optional
            Attributes by speaker, by conversation, and by both. They add to `self.participants`.
        agenda : Agenda, optional
            The issues, for an outcome that needs them; by default `self.agenda`.
        **settings
            `subset`, `issue` and `coding`, as in the config.
        """
        table = covariates.build_participant_table(
            self.corpus.turns,
            metadata=self.participants,
            speakers=speakers,
            conversations=conversations,
            participants=participants,
        )
        validated = validate_settings(RegressionSettings, settings | {"formula": formula})
        return stages.fit_regression(self, table, validated, agenda)

    def sensitivity(self, cores: int | None = None, progress: bool = True) -> pd.DataFrame:
        """Refit under each neighbouring setting, and return a row per variant and speaker.

        Parameters
        ----------
        cores : int, optional
            Number of threads; by default one per core.
        progress : bool
            Whether to show a progress bar on standard error.
        """
        return stages.measure_sensitivity(self, self._fit_variants(cores, progress))

    def _fit_variants(
        self, core_count: int | None, show_progress: bool
    ) -> Iterator[tuple[str, Posterior]]:
        for label, (prepare, model) in list_variants(self.corpus.settings, self.settings).items():
            result = stages.fit_model(
                stages.prepare_corpus(self.corpus.turns, prepare),
                model,
                chain_count=len(self.chains),
                seed=self.chains[0].seed,
                core_count=core_count,
                show_progress=show_progress,
                agreement=None,
            )
            yield label, result

    def plot_tendencies(self, sheet: pd.DataFrame | None = None) -> Figure:
        """Plot each speaker's tendency with its interval, marked by role if `sheet` has roles."""
        from sits.report.figures import plot_tendencies

        return plot_tendencies(self.speakers, sheet)

    def plot_timelines(self, conversations: str | Sequence[str] | None = None) -> Figure:
        """Plot who speaks and where the topic shifts; by default in five conversations."""
        from sits.report.timelines import plot_conversations

        return plot_conversations(self.turns, conversations)

    def plot_influence(self, conversation: str) -> Figure:
        """Plot the influence scores of the speakers in `conversation`."""
        from sits.report.figures import plot_influence

        return plot_influence(self.influence, conversation)

    def plot_issues(self) -> Figure:
        """Plot who shifts to which issue."""
        from sits.report.issues import plot_issues

        return plot_issues(self.agenda.tables)

    def _repr_html_(self) -> str:
        from sits.report.notebook import format_result_html

        return format_result_html(self)

    def __repr__(self) -> str:
        chains = "1 chain" if len(self.chains) == 1 else f"{len(self.chains)} chains"
        return f"<Result: {self.settings.model}, {chains}>\n{self.verdict}"
