import csv
import io

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from sits.tables import read_csv, write_csv

quick_settings = settings(max_examples=60, derandomize=True, deadline=None)
formula_like_text = st.lists(st.sampled_from([*"=+-@' \t\n\",é", "NA", "007"]), min_size=1).map(
    "".join
)


@quick_settings
@given(st.lists(formula_like_text, min_size=1, max_size=5))
def test_csv_escapes_formulas_and_round_trips(texts):
    frame = pd.DataFrame({"speaker": texts, "=value": -0.1})
    write_csv(frame, stream := io.StringIO())
    header, *rows = csv.reader(io.StringIO(stream.getvalue()))
    assert not any(
        cell.lstrip().startswith(tuple("=+-@")) for cell in header + [r[0] for r in rows]
    )
    assert {row[1] for row in rows} == {"-0.1"}
    assert read_csv(io.StringIO(stream.getvalue())).to_dict("list") == frame.to_dict("list")
