#!/bin/sh
# usage: bfs.sh BFS cpu|cuda
set -eu
bfs=$1 backend=$2

# A file's text as a format of printf, and words that the output must have.
check() {
  # shellcheck disable=SC2059
  got=$(printf "$1" | "$bfs" --backend "$backend" /dev/stdin 2>&1 | tr '\n' ' ')
  case $got in *"$2"*) ;; *) echo "expected '$2' in: $got" && exit 1 ;; esac
}

[ "$backend" = cpu ] || printf '1 0\n\n' | "$bfs" /dev/stdin 2>&1 | grep -q -v -e CPU -e '^Reached' -e '^Depth' -e '^Distance' || exit 77

# The result is NetworkX's.
got=$("$bfs" --backend "$backend" "${MDUAL:-/usr/share/doc/libmetis-dev/examples/graphs/mdual.graph}" | tr '\n' ' ')
echo "$got"
[ "$got" = 'Reached: 258569 Depth: 105 Distance_sum: 16308480 ' ]

path='Reached: 3 Depth: 2 Distance_sum: 3 '
check '4 2\n3\n\n4 1\n3' "$path"
check '\357\273\277%% a path\r\n\r\n4 2\r\n3 \r\n\r\n  %% between\r\n4\t1\r\n3\r\n\r\n\r\n' "$path"
check '3 2 111 2\n1 0 0 2 9\n1 5 5 1 9 3 8\n1 0 7 2 8\n' "$path"
check '3 2 1\n2 9\n1 9 3 8\n2 8\n' "$path"
check '2 0\n\n\n' 'Reached: 1 Depth: 0 Distance_sum: 0 '

check '' 'line 1: the file has no header'
check '0 0\n' 'line 1: there must be from 1'
check '2\n' 'line 1: the number of edges is missing'
check '2 1 2\n2\n1\n' 'line 1: the format'
check '2 1\r2\r1\r' 'line 1: lines end in CR alone'
check '2000000000 1\n2\n1\n' 'line 4: the file ends after 2 of'
check '2 1\n2\n\n1\n' 'line 4: there are more than 2 vertices; a blank line'
check '2 1\n%%\n2\n3\n' 'line 4: neighbour 3 is not from 1 to 2'
check '2 1\n2\n-1\n' "line 3: expected a neighbour in plain digits, not '-1'"
check '2 1\n2.5\n1\n' "line 2: expected a neighbour in plain digits, not '2.5'"
check '2 1 1\n2 7\n1\n' "line 3: an edge's weight is missing"
check '3 2\n2\n1 3\n1\n' 'line 2: the neighbours of vertex 1 are not'
check '2 2\n2\n1\n' 'line 1: the header has 2 edges'
