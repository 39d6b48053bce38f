#!/bin/sh
# Runs the linters on every source file. The argument is a build folder that has the tests, CUDA, MPI, Python and Boost.
set -eu
build=${1:-build}
cd "$(dirname "$0")/.."
scripts/need.sh lint

git ls-files -z '*.c' '*.h' '*.cu' '*.cuh' '*.cpp' | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

scripts/venv.sh "$build/venv" lint
"$build/venv/bin/ruff" format --no-cache --check
"$build/venv/bin/ruff" check --no-cache
"$build/venv/bin/mypy" --cache-dir "$build/mypy"
"$build/venv/bin/python" bench/chart.py | cmp - docs/speed.svg

jobs=$(getconf _NPROCESSORS_ONLN)
# Functions are long once their helpers are inlined, so the analyser has a budget for each.
tidy() {
  nodes=$1
  shift
  xargs -0 -P "$jobs" -I FILE clang-tidy-22 --quiet --extra-arg=-Xclang --extra-arg=-analyzer-config \
    --extra-arg=-Xclang --extra-arg=max-nodes="$nodes" FILE "$@"
}
# The database has an _isa.c file once for each instruction set, and these are the same text for all.
alike=$(git grep -L -e __AVX -e line_isa.h -e bounds.h -- '*_isa.c')
git ls-files '*.c' ':!*kernels.c' ':!tests' ':!bench' | grep -vxF "$alike" | tr '\n' '\0' | tidy 30000 -p "$build"
# Tests and benchmarks are mostly long rows of calls, in which a deep search finds little.
git ls-files -z 'tests/*.c' 'bench/*.c' '*.cpp' ':!*kernels.c' | tidy 3000 -p "$build"
echo "$alike" | tr '\n' '\0' | tidy 30000 -- -Iinclude -Isrc -DROOST_ISA=portable -fopenmp
# The compilation database has nvcc's options for these, which Clang does not know.
git ls-files -z '*kernels.c' | tidy 30000 -- -Iinclude -Isrc
cuda=$(dirname "$(dirname "$(command -v nvcc)")")
# A CUDA file has hundreds of instances of its templates, so each gets less.
git ls-files -z '*.cu' | tidy 10000 -- \
  -x cuda --cuda-host-only --cuda-path="$cuda" -Wno-unknown-cuda-version -std=c++17 -Iinclude -Isrc \
  -isystem "$cuda/include/cccl"
