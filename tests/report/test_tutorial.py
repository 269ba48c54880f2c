import os
import re
import subprocess
import sys
from pathlib import Path

from sits.tables import read_csv, write_csv

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text("utf-8")
QUICK_OPTIONS = "--chains 1 --iterations 20"


def run_shell_blocks(blocks, directory):
    script = 'set -e\nsits() { "$PYTHON" -m sits "$@"; }\n' + "".join(blocks)
    script = re.sub(r"(?m)^sits analyze .*", rf"\g<0> {QUICK_OPTIONS}", script)
    environment = os.environ | {"PYTHON": sys.executable}
    process = subprocess.run(
        script, shell=True, cwd=directory, env=environment, capture_output=True
    )
    assert process.returncode == 0, process.stderr.decode()
    return process.stdout.decode()


def test_tutorial_commands_create_documented_files(tmp_path):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", TUTORIAL)
    coding = next(index for index, block in enumerate(blocks) if "--sheet" in block)
    council = tmp_path / "council"
    run_shell_blocks(blocks[:coding], tmp_path)

    sheet = read_csv(council / "coding.csv")
    labels = read_csv(council / "boundaries.csv").assign(new_topic=1)
    codes = sheet[["conversation", "turn"]].merge(labels, how="left")["new_topic"].fillna(0)
    write_csv(sheet.assign(new_topic=codes), council / "coding.csv")
    stdout = run_shell_blocks(blocks[coding:], council)

    assert stdout.count("| no boundaries |") == 2
    assert "AUC-ROC" in stdout
    assert read_csv(council / "subgroups.csv")["conversation"].nunique() == 3
    documented_paths = re.findall(r"`((?:results|scores)/[\w./]+)`", TUTORIAL)
    assert documented_paths
    assert [name for name in documented_paths if not (council / name).is_file()] == []
