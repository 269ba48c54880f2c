# In a checkout: conda env create -f environment.yml && conda activate sits && snakemake
name: sits
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - c-compiler
  - pip
  # The libraries come from pyproject.toml: conda-forge has no Snakemake, and its pyemd needs numpy 1.
  - pip:
      - --constraint constraints.txt
      - --editable .
