"""Compiles the Cython kernels and ships the workflow; all else is in pyproject.toml."""

import shutil
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_py import build_py

# No fused multiply-add and no -march: a seed must give the same numbers on every processor.
FLAGS = [
    "-O3",
    "-funroll-loops",
    "-g0",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-wrapv",
    "-Wno-psabi",
]


class BuildWithWorkflow(build_py):
    """Copy the workflow files into the package, where sits.core.paths finds them in a wheel."""

    def run(self):
        super().run()
        if self.editable_mode:
            return
        shipped = Path(self.build_lib, "sits", "_shipped")
        shutil.rmtree(shipped, ignore_errors=True)
        for directory in ("config", "resources", "workflow"):
            shutil.copytree(directory, shipped / directory)
        for file in ("Snakefile", "environment.yml"):
            shutil.copy(file, shipped)


setup(
    cmdclass={"build_py": BuildWithWorkflow},
    options={"build_ext": {"parallel": True}},
    ext_modules=cythonize(
        Extension("*", ["sits/**/*.pyx"], extra_compile_args=FLAGS),
        build_dir="build",
        compiler_directives={
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
        },
    ),
)
