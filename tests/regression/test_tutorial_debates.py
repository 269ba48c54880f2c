import re
from pathlib import Path

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial_debates.md"
QUICK_SETTINGS = "chains=1, restarts=1, iterations=20, progress=False"


def test_tutorial_code_runs_on_the_debates(corpora, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SITS_DATA_MIRROR", str(corpora))
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"(?s)```python\n(.*?)```", TUTORIAL.read_text("utf-8")))
    namespace = {}
    exec(re.sub(r"(?m)^(result = sits\.fit\(.*)\)$", rf"\1, {QUICK_SETTINGS})", code), namespace)
    incumbents = namespace["participants"].query("incumbent == 1")["speaker"]
    assert set(incumbents) == set(namespace["presidents"].values())
    assert capsys.readouterr().out.count("party[T.Republican]") == 4
