"""The neighbouring settings of a sensitivity analysis."""

from typing import Any, get_args

from sits.corpus.settings import PrepareSettings
from sits.samplers.settings import Granularity, ModelSettings


def list_variants(
    prepare: PrepareSettings, model: ModelSettings
) -> dict[str, tuple[PrepareSettings, ModelSettings]]:
    """List the settings one step away in granularity, topic count and `min_tokens`.

    Parameters
    ----------
    prepare : PrepareSettings
    model : ModelSettings

    Returns
    -------
    dict
        The (preparation, model) settings by variant label.
    """
    changes = _list_granularity_changes(model)
    if model.topics is not None:
        counts = {max(2, model.topics // 2), min(2000, model.topics * 2)} - {model.topics}
        changes |= {f"topics-{count}": {"topics": count} for count in sorted(counts)}
    variants = {
        label: (prepare, ModelSettings(**model.model_dump() | change))
        for label, change in changes.items()
    }
    for limit in sorted({max(1, prepare.min_tokens - 2), prepare.min_tokens + 3}):
        if limit != prepare.min_tokens:
            variants[f"min-tokens-{limit}"] = (
                prepare.model_copy(update={"min_tokens": limit}),
                model,
            )
    return variants


def _list_granularity_changes(model: ModelSettings) -> dict[str, dict[str, Any]]:
    if model.granularity is None:
        return {}
    if model.is_plain and model.alpha is not None:  # a fixed concentration is the granularity
        finer, coarser = max(1e-4, model.alpha / 2), min(1e4, model.alpha * 2)
        return {"finer": {"alpha": finer}, "coarser": {"alpha": coarser}}
    if model.segments is not None:
        more, fewer = model.segments * 1.5, max(1.0, model.segments / 1.5)
        return {"finer": {"segments": more}, "coarser": {"segments": fewer}}
    levels = get_args(Granularity)
    indices = {"finer": levels.index(model.granularity) - 1}
    indices["coarser"] = indices["finer"] + 2
    return {
        label: {"granularity": levels[index]}
        for label, index in indices.items()
        if 0 <= index < len(levels)
    }
