#!/bin/sh
# Says which Debian packages a job lacks, and installs them. The jobs are build, test, lint, fuzz and ci.
set -eu

missing=

# A package, and a command that succeeds if it is there.
need() {
  package=$1
  shift
  "$@" >/dev/null 2>&1 || missing="$missing $package"
}

has_header() {
  printf '#include <%s>\n' "$1" | "${CC:-cc}" -E -x c -
}

for job in "$@"; do
  case $job in
  build)
    need build-essential has_header omp.h
    need g++ command -v c++
    need cmake command -v cmake
    need zlib1g-dev has_header zlib.h
    ;;
  test)
    need pkg-config command -v pkg-config
    need python3-venv python3 -c 'import ensurepip'
    need python3-dev python3 -c 'import sysconfig; open(sysconfig.get_path("include") + "/Python.h")'
    need libopenmpi-dev command -v mpicc
    need openmpi-bin command -v mpirun
    need libcmocka-dev has_header cmocka.h
    need bowtie-examples test -r "${ECOLI:-/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz}"
    need libmetis-doc test -r "${MDUAL:-/usr/share/doc/libmetis-dev/examples/graphs/mdual.graph}"
    ;;
  lint)
    need clang-format-22 command -v clang-format-22
    need clang-tidy-22 command -v clang-tidy-22
    need libomp-22-dev dpkg -s libomp-22-dev
    need shellcheck command -v shellcheck
    ;;
  fuzz)
    need clang-22 command -v clang-22
    need libclang-rt-22-dev dpkg -s libclang-rt-22-dev
    ;;
  ci)
    need ninja-build command -v ninja
    ;;
  *)
    echo "usage: $0 build|test|lint|fuzz|ci..." >&2
    exit 2
    ;;
  esac
done

[ -n "$missing" ] || exit 0
echo "These Debian packages are missing:$missing"
if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get here. Install this system's equivalents, and try again." >&2
  exit 1
fi
echo "Installing them."
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# Small images leave out /usr/share/doc, where the tests' genome and graph are.
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --reinstall --no-install-recommends \
  -o 'Dpkg::Options::=--path-include=/usr/share/doc/bowtie/*' \
  -o 'Dpkg::Options::=--path-include=/usr/share/doc/libmetis-dev/*' $missing
