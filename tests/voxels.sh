#!/bin/sh
# usage: voxels.sh VOXELS cpu|cuda
# A cube of 20^3 voxels around the origin with two points each, and one voxel far away, saved with CRLF.
set -eu
option=$([ "$2" = cuda ] || echo --cpu)
got=$(awk 'BEGIN {
  printf "# x y z\r\n\r\n1e6 0 0 255\r\n"
  for (i = 0; i < 16000; i++) printf "%g %g\t%g\r\n", i % 20 - 9.5, int(i / 20) % 20 - 10, int(i / 400) / 2 - 10
}' | "$1" ${option:+"$option"} --size 1 /dev/stdin 2>&1)
case $2:$got in cuda:*CPU*) exit 77 ;; esac
# Along each axis, 58 ordered pairs of cells are at most 1 apart.
expected="Points 16001 Voxels 8001 Most_points 2 Neighbour_pairs $(((58 * 58 * 58 - 8000) / 2)) Isolated 1 "
echo "$got"
[ "$(echo "$got" | sed 1d | tr '\n' ' ')" = "$expected" ]
echo '1 2' | "$1" --cpu /dev/stdin 2>&1 | grep 'line 1: expected x, y and z'
