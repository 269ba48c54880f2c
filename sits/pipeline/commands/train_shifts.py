"""Train the shipped shift model."""

from importlib.util import find_spec
from pathlib import Path

from sits.core.errors import InputError
from sits.pipeline.workdir import DOWNLOADS


def run(output_directory: Path, labelled: Path | None) -> None:
    if not labelled:
        raise InputError("Training needs labelled conversations. Set `training: {shifts: DIR}`.")
    if not find_spec("optax"):
        raise InputError("Training needs JAX. In a checkout, run `pip install --group training`.")
    from sits.evaluation.shift_training import train_packaged_model

    train_packaged_model(DOWNLOADS, labelled, output_directory / "model.npz")
