#!/bin/sh
# Fuzzes the file loader, from the saved files and under caps on memory and time. $1 is a build folder that has
# ROOST_SANITIZE on and ROOST_CUDA off. Further arguments are libFuzzer's, such as -max_total_time=600.
set -eu
build=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/.."
scripts/need.sh fuzz

# The code that decides what a file means is compiled again, so that it guides the fuzzer. It asks for no
# AVX-512 code, which the library may lack.
clang-22 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -DROOST_WITHOUT_AVX512 -Iinclude -Isrc \
  tests/fuzz_files.c src/*/file.c src/core/flat.c src/map/map.c src/filter/filter.c src/bloom/bloom.c src/cuckoo/cuckoo.c \
  src/cuckoo/shape.c src/hyperloglog/hyperloglog.c src/bitset/bitset.c src/atomic/*.c src/ring/layout.c src/ring/ring.c \
  "$build/lib/libroost.a" "$(cc -print-file-name=libgomp.so)" -lm -o "$build/bin/fuzz_files"
mkdir -p "$build/corpus"
cp tests/saved/*.roost "$build/corpus"
"$build/bin/fuzz_files" -rss_limit_mb=1024 -malloc_limit_mb=64 -timeout=5 -max_len=8192 -artifact_prefix="$build/" \
  "$@" "$build/corpus"
