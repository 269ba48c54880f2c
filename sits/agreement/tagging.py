"""The agreement table of an English transcript, predicted by the packaged models."""

import numpy as np
import pandas as pd

from sits.agreement.arrays import take_or_default
from sits.agreement.batches import Batch, iterate_batches
from sits.agreement.features.statements import extract_quote
from sits.agreement.models.networks import load_packaged_networks
from sits.agreement.models.stance import load_packaged_stance_model
from sits.agreement.predict import predict_tags
from sits.agreement.tags import AGREE, DISAGREE, LABELS
from sits.agreement.targets import select_antecedents

COLUMN_TYPES = {
    "conversation": "str",
    "turn": "int64",
    "speaker": "str",
    "addressee": "str",
    "label": "str",
    "p_agree": "float64",
    "p_disagree": "float64",
    "text": "str",
    "addressee_turn": "int64",
    "quote": "str",
    "answer": "str",
}


def tag_agreement(utterances: pd.DataFrame, speakers: pd.DataFrame | None = None) -> pd.DataFrame:
    """Predict whom each spurt addresses, and whether it agrees or disagrees.

    Parameters
    ----------
    utterances : DataFrame
        Columns `conversation, speaker, text`; optionally `start, end, word_times, id, reply_to`.
    speakers : DataFrame, optional
        The speaker sheet. Its `role` column overrides the inferred roles; see `infer_roles`.

    Returns
    -------
    DataFrame
        One row per spurt in timed meetings, else per turn. docs/agreement.md lists the columns.
    """
    empty = pd.DataFrame(columns=list(COLUMN_TYPES)).astype(COLUMN_TYPES)
    tables = map(_tag_batch, iterate_batches(utterances, speakers))
    table = pd.concat([empty, *tables], ignore_index=True).astype(COLUMN_TYPES)
    conversations = pd.Index(utterances["conversation"].astype(str).unique())
    order = np.argsort(conversations.get_indexer(table["conversation"]), kind="stable")
    return table.iloc[order].reset_index(drop=True)


def _tag_batch(batch: Batch) -> pd.DataFrame:
    networks = load_packaged_networks(batch.spurts.is_timed)
    predictions = predict_tags(batch, networks, load_packaged_stance_model())
    table, tags = batch.spurts.table, predictions.tags
    is_polar = np.isin(tags, [AGREE, DISAGREE])
    is_answer = is_polar & (predictions.answer_probabilities > 0.5)
    probabilities = predictions.probabilities * (1 - predictions.answer_probabilities[:, None])
    antecedents = select_antecedents(batch, predictions.antecedents, tags, is_answer)
    return table.assign(
        addressee=np.where(antecedents >= 0, table["speaker"].to_numpy()[antecedents], ""),
        label=np.where(is_answer, "answer", np.array(LABELS)[tags]),
        p_agree=probabilities[:, AGREE].round(4),
        p_disagree=probabilities[:, DISAGREE].round(4),
        addressee_turn=take_or_default(table["turn"].to_numpy(), antecedents, 0),
        quote=table["text"][is_polar & ~is_answer].map(extract_quote),
        answer=np.where(is_answer, np.where(tags == AGREE, "yes", "no"), ""),
    ).fillna({"quote": ""})[list(COLUMN_TYPES)]
