#!/bin/sh
# Installs the build in $1, moves it, and builds two examples against it in each way that the manual gives.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
# The static library needs the OpenMP runtime of the compiler that built it.
CC=$(sed -n 's/^CMAKE_C_COMPILER:[A-Z]*=//p' "$1/CMakeCache.txt")
export CC
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/staged"
cd "$work"
mv staged prefix
lib=$(dirname "$(find "$work/prefix" -name libroost.a)")

# One architecture builds faster than all.
CUDAARCHS=75 cmake -S "$here" -B user -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build user
cmake -S "$here" -B without_nvcc -DCMAKE_PREFIX_PATH="$work/prefix" -DROOST_KERNELS_CUDA=OFF
cmake --build without_nvcc --target collisions

export PKG_CONFIG_PATH="$lib/pkgconfig"
source=$here/../../examples/quickstart.c
# shellcheck disable=SC2046
{
  "$CC" -std=c11 -pedantic -Wall -Werror "$source" $(pkg-config --cflags --libs roost) -Wl,-rpath,"$lib" -o user/with_c
  c++ -Wall -Werror -x c++ "$source" $(pkg-config --cflags --libs roost) -Wl,-rpath,"$lib" -o user/with_cxx
  "$CC" "$source" "$lib/libroost.a" -Wl,--as-needed $(pkg-config --static --cflags --libs roost) -o user/with_archive
}

if [ -e prefix/include/roost/mpi.h ]; then
  cmake -S "$here/mpi" -B sharded -DCMAKE_PREFIX_PATH="$work/prefix"
  cmake --build sharded
  test "$("$here/../mpirun.sh" mpirun 2 sharded/sharded | uniq)" = "2 ranks have key 7 4 times"
fi

for program in user/with_*; do
  test "$("$program")" = "$(printf 'key 7: found 1, sum 40\nkey 8: found 0, sum 0')"
done

# One file of kernels, by each compiler. A program runs on the GPU if there is one and its kernels can.
example=$here/../../examples/collisions
programs="user/collisions without_nvcc/collisions by_cc"
# shellcheck disable=SC2046
{
  "$CC" -O2 -c "$example/main.c" "$example/../command.c" $(pkg-config --cflags roost)
  "$CC" -std=c11 -pedantic -Wall -Wextra -Werror -O3 -c "$example/kernels.c" $(pkg-config --cflags roost)
  "$CC" main.o command.o kernels.o $(pkg-config --libs roost) -Wl,-rpath,"$lib" -o by_cc
  if grep -q '^ROOST_CUDA:BOOL=ON' "$1/CMakeCache.txt"; then
    nvcc -x cu -O3 -Werror all-warnings -c "$example/kernels.c" $(pkg-config --cflags roost)
    nvcc main.o command.o kernels.o $(pkg-config --libs roost) -Xlinker -rpath="$lib" -o by_nvcc
    programs="$programs by_nvcc"
    printf '#include <roost/kernel.h>\nint host(void);\nROOST_INLINE int f(int64_t, const int *) { return host(); }
      ROOST_REDUCE_KERNEL(k, f, int, roost_sum_i32);\n' >calls_host.c
    nvcc -x cu -c calls_host.c $(pkg-config --cflags roost) 2>&1 | grep -q 'error.*__host__ function'
    for program in user/collisions by_nvcc; do readelf --sections "$program" | grep -q nv_fatbin; done
  fi
}
for program in $programs; do
  test "$("./$program" | grep -c ' 7028 collisions')" = 2
  test "$("./$program" --backend cpu | grep -c ' 7028 collisions')" = 2
done

# Each header that the manual names stands alone.
for header in prefix/include/roost/*.h prefix/include/roost/kernel/*_view.h; do
  [ "$header" != prefix/include/roost/mpi.h ] || continue
  "$CC" -std=c11 -pedantic -Wall -Wextra -Werror -fsyntax-only -Iprefix/include "$header"
  c++ -std=c++17 -Wall -Wextra -Werror -fsyntax-only -Iprefix/include -x c++ "$header"
done

# The shared libraries export what the headers declare, and nothing else.
nm -D --defined-only --format=just-symbols "$lib"/libroost*.so | grep -v '^$\|:$' | sort >exported
grep -hv '^#' prefix/include/roost/*.h | tr '\n' ' ' | grep -o 'ROOST_API [a-z_0-9 *]*(' | grep -o 'roost_[a-z_]*($' | tr -d '(' | sort >declared
diff declared exported
