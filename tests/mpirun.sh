#!/bin/sh
# Runs a program on $2 ranks of this machine with the mpirun in $1, also as root and with fewer cores.
set -eu
mpirun=$1 ranks=$2
shift 2
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# A rank whose test fails must not go on to the next. MPI frees little at its end.
export CMOCKA_TEST_ABORT=1 ASAN_OPTIONS=detect_leaks=0
exec "$mpirun" -n "$ranks" --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader \
  --mca mpi_yield_when_idle 1 "$@"
