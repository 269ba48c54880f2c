"""Fail on any finding of `snakemake --lint` except the two that the design accepts."""

import re
import sys

# Every rule runs the interpreter that runs Snakemake, where sits is installed.
ACCEPTED = ("Specify a conda environment", "Shell command directly uses variable PYTHON ")

output = sys.stdin.read()
titles = re.findall(r"^ +\* (.+)$", output, re.MULTILINE) or [output]  # No finding: it crashed
sys.exit("\n".join(title for title in titles if not title.startswith(ACCEPTED)) or None)
