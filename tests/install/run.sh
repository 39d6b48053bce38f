#!/bin/sh
# Installs the build in $1, moves it, and builds the quick start against it in each way that the manual gives.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/staged"
cd "$work"
mv staged prefix
lib=$(dirname "$(find "$work/prefix" -name libroost.a)")

cmake -S "$here" -B user -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build user

export PKG_CONFIG_PATH="$lib/pkgconfig"
source=$here/../../examples/quickstart.c
# shellcheck disable=SC2046
{
  cc -std=c11 -pedantic -Wall -Werror "$source" $(pkg-config --cflags --libs roost) -Wl,-rpath,"$lib" -o user/with_c
  c++ -Wall -Werror -x c++ "$source" $(pkg-config --cflags --libs roost) -Wl,-rpath,"$lib" -o user/with_cxx
  cc "$source" "$lib/libroost.a" -Wl,--as-needed $(pkg-config --static --cflags --libs roost) -o user/with_archive
}

for program in user/with_*; do
  test "$("$program")" = "$(printf 'key 7: found 1, sum 40\nkey 8: found 0, sum 0')"
done

# The shared library exports what the headers declare, and nothing else.
nm -D --defined-only --format=just-symbols "$lib/libroost.so" | sort >exported
cat prefix/include/roost/*.h | tr '\n' ' ' | grep -o 'ROOST_API [a-z_0-9 *]*(' | grep -o 'roost_[a-z_]*($' | tr -d '(' | sort >declared
diff declared exported
