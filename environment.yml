# From the checkout: conda env create -f environment.yml && conda activate mcvlib
name: mcvlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:  # conda-forge's builds of several libraries trail the versions that mcvlib needs.
      - -e .[test]
