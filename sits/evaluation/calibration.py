"""Coverage of the tendency intervals on simulated corpora."""

import os
from typing import Any

import numpy as np
import pandas as pd

from sits.corpus.simulate import simulate
from sits.posterior.pooling import Posterior
from sits.samplers.parallel import sample_chains
from sits.samplers.settings import ModelSettings

# Each value occurs twice, which gives pairs of speakers with a null difference.
PLANTED_TENDENCIES = np.repeat(np.linspace(0.05, 0.6, 4), 2)


def measure_calibration(
    corpora: int, truth: dict[str, Any], settings: dict[str, Any], chains: int
) -> dict[str, float]:
    """Fit simulated corpora and compare the estimates with the planted tendencies.

    Parameters
    ----------
    corpora : int
        The number of simulated corpora.
    truth : dict
        Keyword arguments of the simulation.
    settings : dict
        Keyword arguments of `ModelSettings`.
    chains : int
        The number of chains per corpus.

    Returns
    -------
    dict
        Coverage, mean width, bias, correlation and the false positive rate of comparisons.
    """
    tables, called_different = [], []
    for seed in range(corpora):
        planted = np.random.default_rng(seed).permutation(PLANTED_TENDENCIES)
        model = ModelSettings(**settings)
        simulation = simulate(
            **truth, tendencies=planted, seed=seed, with_evidence=model.uses_evidence_model
        )
        corpus = simulation.corpus
        sampled_chains = sample_chains(
            corpus.tokens, model, seed, chains, os.cpu_count() or 1, False
        )
        posterior = Posterior(corpus, sampled_chains)
        true = pd.Series(simulation.tendencies, corpus.speakers)
        tables.append(posterior.speakers.set_index("speaker").assign(true=true))
        for _, equal_pair in true.groupby(true):
            called_different.append(posterior.compare(*equal_pair.index).different)
    table = pd.concat(tables)
    return {
        "speakers": len(table),
        "coverage": table["true"].between(table["tendency_low"], table["tendency_high"]).mean(),
        "width": (table["tendency_high"] - table["tendency_low"]).mean(),
        "bias": (table["tendency"] - table["true"]).mean(),
        "correlation": table["tendency"].corr(table["true"]),
        "equals called different": float(np.mean(called_different)),
    }
