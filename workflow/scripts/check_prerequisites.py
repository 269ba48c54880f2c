"""Report what `make` needs and this machine lacks. Any Python 3 can run this file."""

import importlib.util
import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

MIN_VERSION = (3, 14)

missing = []
if sys.version_info < MIN_VERSION:
    missing.append("Python 3.14 or later. Name one: make PYTHON=/path/to/python3.14")
if not (importlib.util.find_spec("venv") and importlib.util.find_spec("ensurepip")):
    missing.append("Python's venv module. On Debian or Ubuntu: apt install python3-venv")
if not Path(sysconfig.get_path("include"), "Python.h").exists():
    missing.append("Python.h. On Debian or Ubuntu: apt install python3-dev")
# On a later Python, pip compiles POT (a dependency of pyemd) from C++.
for variable in ["CC", "CXX"] if sys.version_info[:2] > MIN_VERSION else ["CC"]:
    command = os.environ.get(variable) or sysconfig.get_config_var(variable) or "cc"
    compiler = shlex.split(command)[0]
    if not shutil.which(compiler):
        remedy = "apt install build-essential, xcode-select --install, or make " + variable + "=..."
        missing.append("the compiler " + compiler + ". Run " + remedy)
if missing:
    sys.exit("\n".join("Missing: " + item for item in missing))
