#!/bin/sh
# Run quick tests, and one whole `mcv run`, on the oldest dependencies that pyproject.toml allows.
# Usage: check_lowest.sh [UV [TEST ...]]
set -eu
cd "$(dirname "$0")/.."
uv=${1:-uv}
[ $# -gt 1 ] && shift || set -- \
    tests/app/series/test_pipeline.py::test_from_files_to_report_through_the_real_notebooks \
    tests/app/report/test_notebook_page.py tests/app/stored tests/_utils tests/tables \
    tests/training tests/test_datasets.py tests/test_export.py tests/test_result.py

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$uv" venv --quiet "$work/environment"
python=$work/environment/bin/python
"$uv" pip install --python "$python" --resolution lowest-direct \
    --requirements pyproject.toml 'pytest>=9.2' 'pytest-xdist>=3.9' 'nbval>=0.11'

# Old packages call what newer ones deprecate, so warnings are no errors here. Kernels that an old
# numba compiles stay out of the checkout, and the large reference tables are left out for speed.
unset MCVLIB_DATA
PYTHONPATH=$PWD NUMBA_CACHE_DIR=$work/numba "$python" -m pytest --quiet \
    --numprocesses "${WORKERS:-2}" --dist loadscope --override-ini filterwarnings= \
    --disable-warnings -p no:cacheprovider "$@"
