#!/bin/sh
# Runs the linters on every source file. The argument is a build folder that has the tests, CUDA and Boost.
set -eu
build=${1:-build}
cd "$(dirname "$0")/.."
scripts/need.sh lint

git ls-files -z '*.c' '*.h' '*.cu' '*.cuh' '*.cpp' | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

jobs=$(getconf _NPROCESSORS_ONLN)
git ls-files -z '*.c' '*.cpp' ':!*kernels.c' | xargs -0 -P "$jobs" -n 1 clang-tidy-22 --quiet -p "$build"
# The compilation database has nvcc's options for these, which Clang does not know.
git ls-files -z '*kernels.c' | xargs -0 -P "$jobs" -I FILE clang-tidy-22 --quiet FILE -- -Iinclude -Isrc
cuda=$(dirname "$(dirname "$(command -v nvcc)")")
# A CUDA file has hundreds of instances of its templates, so the analyser gets a smaller budget for each.
git ls-files -z '*.cu' | xargs -0 -P "$jobs" -I FILE clang-tidy-22 --quiet FILE -- \
  -x cuda --cuda-host-only --cuda-path="$cuda" -Wno-unknown-cuda-version -std=c++17 -Iinclude -Isrc \
  -isystem "$cuda/include/cccl" -Xclang -analyzer-config -Xclang max-nodes=10000
