import numpy as np
import pandas as pd

from sits.report.coefficients import plot_coefficients


def test_figure_shows_whole_terms_and_marks_missing_intervals():
    terms = ["Intercept", "party[T.Republican]:treatment[T.deliberation]", "role[T.chair]"]
    table = pd.DataFrame({"term": terms, "estimate": [0.5, -0.2, 0.1], "low": [0.4, -0.3, np.nan]})
    (axes,) = plot_coefficients(table.assign(high=table["low"] + 0.2)).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == terms[1:]
    assert [(text.get_text(), text.xy) for text in axes.texts] == [("no interval", (0.1, 1))]
    assert axes.get_xlim()[0] < -0.3
