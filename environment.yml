# From the checkout: conda env create -f environment.yml && conda activate mcvlib
name: mcvlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - beautifulsoup4>=4.13
  - biom-format>=2.1.16
  - filelock>=3.13
  - h5py>=3.11
  - ipykernel>=6.29
  - jinja2>=3.1
  - joblib>=1.5
  - latex2mathml>=3.77
  - lazy-loader>=0.4
  - markdown-it-py>=3.0
  - matplotlib-base>=3.9
  - mdit-py-plugins>=0.4
  - nbconvert-core>=7.16
  - nbformat>=5.10
  - networkx>=3.4
  - numba>=0.61
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2
  - papermill>=2.6
  - platformdirs>=4.0
  - plotly>=6.0
  - pooch>=1.8.2
  - psutil>=5.9
  - pyyaml>=6.0
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn-base>=0.13.2
  - threadpoolctl>=3.5
  - tqdm>=4.66
  # JupyterLab, clusters and tests
  - jupyterlab>=4.2
  - distributed>=2024.8
  - import-linter>=2.1
  - mypy
  - nbval>=0.11
  - pytest>=8
  - pytest-xdist
  - ruff
  - pip
  - pip:
      - -e .
