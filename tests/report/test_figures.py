import warnings

import matplotlib
import numpy as np
import pandas as pd
import pypdfium2
import pytest

from sits.core.errors import InputError
from sits.report import timelines
from sits.report.figures import MAX_ROWS, plot_tendencies
from sits.report.style import save_figure


def create_speakers(names):
    tendency = np.linspace(0.1, 0.6, len(names))
    interval = {"tendency_low": tendency - 0.05, "tendency_high": tendency + 0.2}
    return pd.DataFrame({"speaker": names, "tendency": tendency, **interval})


def test_plot_tendencies_aligns_labels_and_intervals():
    axes = plot_tendencies(create_speakers(["low", "high"])).axes[0]
    assert [name.get_text() for name in axes.get_yticklabels()] == ["high", "low"]
    np.testing.assert_allclose(axes.lines[0].get_xydata(), [[0.6, 0], [0.1, 1]])
    np.testing.assert_allclose(axes.collections[0].get_segments()[0], [[0.55, 0], [0.8, 0]])


def test_plot_tendencies_truncates_rows_and_states_total():
    axes = plot_tendencies(create_speakers([f"s{i}" for i in range(2000)])).axes[0]
    assert len(axes.get_yticks()) == MAX_ROWS
    assert "of 2,000" in axes.get_title("left")


def test_save_figure_keeps_names_literal_under_any_rcparams(tmp_path):
    names = [r"$\nonsense{$", "from $5 to $6", "习近平", "नरेंद्र", "محمد", "bell\a", "x" * 500]
    sheet = pd.DataFrame({"speaker": names[:2], "role": ["_$a^$", "b"]})
    with matplotlib.rc_context({"text.usetex": True}), warnings.catch_warnings(action="error"):
        save_figure(plot_tendencies(create_speakers(names), sheet), tmp_path / "figure")
    text = pypdfium2.PdfDocument(tmp_path / "figure.pdf")[0].get_textpage().get_text_bounded()
    assert {*names[:2], "_$a^$"} <= set(text.splitlines())


def test_build_timelines_includes_every_turn_once(monkeypatch):
    monkeypatch.setattr(timelines, "MAX_TURNS", 40)
    rng = np.random.default_rng(1)
    turns = pd.DataFrame({"conversation": np.repeat(["a", "b", "c"], [1, 40, 101])})
    turns = turns.assign(
        turn=turns.groupby("conversation").cumcount() + 1,
        speaker=rng.integers(30, size=len(turns)).astype(str),
        words=rng.integers(50, size=len(turns)),
        shift_probability=rng.random(len(turns)),
        boundary=lambda t: (t["shift_probability"] > 0.8) | (t["turn"] == 1),
        segment=lambda t: t.groupby("conversation")["boundary"].cumsum(),
    )
    built = list(timelines.build_timelines(turns))
    assert [timeline.conversation for timeline in built] == list("abccc")
    marks = sorted(mark for timeline in built for lane in timeline.lanes for mark in lane.marks)
    assert [mark.row for mark in marks] == list(turns.index)
    assert [mark.boundary for mark in marks] == list(turns["boundary"] & (turns["turn"] > 1))
    for timeline in built:
        assert len(timeline.lanes) <= timelines.MAX_LANES
        assert sum(last.right - first.left for first, last in timeline.segments) == pytest.approx(
            100
        )


def test_plot_conversations_selects_by_name_and_displays_without_pyplot(study):
    turns = study[0].turns
    name = turns["conversation"].iloc[-1]
    figure = study[0].plot_timelines(name)
    assert [axes.get_title("left") for axes in figure.axes] == [name]
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="no conversation 'missing'"):
        study[0].plot_timelines([name, "missing"])


def test_plot_influence_draws_one_conversation_by_descending_score(study):
    influence = study[0].influence
    name = influence["conversation"].iloc[0]
    expected = sorted(influence["influence"][influence["conversation"] == name], reverse=True)
    np.testing.assert_allclose(study[0].plot_influence(name).axes[0].lines[0].get_xdata(), expected)


def test_plot_issues_puts_each_value_in_its_speakers_column(study):
    axes = study[0].plot_issues().axes[0]
    moves = study[0].agenda.speaker_issues
    largest = moves.loc[moves["shifts_to"].idxmax()]
    values = axes.collections[0].get_array()
    row, column = np.unravel_index(values.argmax(), values.shape)
    labels = {text.get_position(): text.get_text() for text in axes.texts}
    assert values.max() == largest["shifts_to"]
    assert largest["name"].startswith(labels[-0.15, row + 0.5].rstrip("…"))
    assert largest["speaker"].startswith(labels[column + 0.5, len(values) + 0.2].rstrip("…"))
