from sits.agreement.settings import GalleySettings
from sits.reproduction.galley.results import build_galley_results


def test_galley_tables_match_generated_frequencies(meetings):
    results = build_galley_results(meetings, GalleySettings(iterations=15, beam=5))
    tables = {table.name: table.frame for table in results.tables}
    test = meetings[meetings["split"] == "test"]
    interrupted = (test["act"] == "b").sum() / test["pairs"].str.endswith("b").sum()
    assert tables["galley_table2"]["accuracy"][0].startswith(f"{1 - interrupted:.3f}")
    assert tables["galley_table7"]["accuracy"][0].startswith(f"{(test['act'] == 's').mean():.3f}")
    after_agreement = tables["galley_table4"].query("given == 'agree' and tag == 'other'")
    assert after_agreement["previous"].item().startswith("1.000")
    assert results.claims[0].verdict == "holds"
