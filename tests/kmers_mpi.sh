#!/bin/sh
# Runs the kmers_mpi in $2 on the back end in $3, with the mpirun in $1. The counts are Jellyfish 2.3's.
set -eu
genome=${ECOLI:-/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz}
mpirun=$1 program=$2 backend=$3

run() {
  ranks=$1
  shift
  "$(dirname "$0")/mpirun.sh" "$mpirun" "$ranks" "$program" --backend "$backend" "$@"
}

if errors=$(run 2 /no/such/file 2>&1); then exit 1; fi
case $errors in
*"no usable GPU"* | *"no CUDA back end"*) exit 77 ;;
*"kmers_mpi: /no/such/file: "*) ;;
*) exit 1 ;;
esac
test "$(run 3 "$genome" | xargs)" = "Unique: 4807909 Distinct: 4848261 Total: 4938890 Max_count: 32"
test "$(run 2 -k 11 "$genome" | xargs)" = "Unique: 475230 Distinct: 1504322 Total: 4938910 Max_count: 166"
