from sits.tables.grid import read_table


def test_read_table_drops_only_columns_without_heading_and_values(tmp_path):
    (tmp_path / "wide.csv").write_text("speaker,,note,,\nAnn,,,,x\nBo,,,,\n")
    table = read_table(tmp_path / "wide.csv", ["speaker"])
    assert table.to_numpy().tolist() == [["Ann", "", "x"], ["Bo", "", ""]]
    assert list(table)[:2] == ["speaker", "note"]
