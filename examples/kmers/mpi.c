/* kmers_mpi: counts k-mers in a map that is sharded over MPI's ranks. Rank 0 reads the bases and passes them
 * to all. Each rank makes the k-mers of its part of a batch, and sums up the counts of its own shard. */
#include "counting.h"

#include <roost/mpi.h>
#include <stdio.h>
#include <stdlib.h>

const char program_name[] = "kmers_mpi", program_usage[] = "usage: mpirun -n RANKS kmers_mpi" KMERS_USAGE;

/* A sharded call fails on all ranks, but another may fail on this one alone. */
static void check(roost_status status) {
  if (!status) return;
  (void)fprintf(stderr, "kmers_mpi: %s\n", roost_last_error());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static roost_status count_batch(roost_context *ctx, const uint64_t *kmers, uint64_t count, void *map) {
  return roost_sharded_accumulate(ctx, map, kmers, NULL, count, ROOST_COUNT, ROOST_U64);
}

static size_t share_bases(int rank, base_source *source, uint8_t *bases) {
  int read = rank ? 0 : (int)source_read(source, bases);
  MPI_Bcast(&read, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Bcast(bases, read, MPI_UINT8_T, 0, MPI_COMM_WORLD);
  return (size_t)read;
}

static kmer_stats count(const settings *chosen, base_source *source, int rank, int ranks) {
  kmer_stream stream;
  kmer_stats own, all;
  roost_sharded *map;
  const roost_map_options shape = counts_options();
  uint8_t bases[PIECE_BASES];
  check(stream_open(&stream, chosen->backend, chosen->k));
  check(roost_sharded_map_create(stream.ctx, MPI_COMM_WORLD, &shape, &map));
  stream.sink = count_batch, stream.state = map, stream.part = (size_t)rank, stream.parts = (size_t)ranks;
  for (size_t read; (read = share_bases(rank, source, bases));)
    check(stream_add(&stream, bases, read));
  check(stream_flush(&stream));
  check(summarise(&stream, roost_sharded_local_map(map), &own));
  MPI_Allreduce(&own, &all, sizeof own / sizeof(uint64_t), MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(&own.max_count, &all.max_count, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
  check(roost_sharded_destroy(stream.ctx, map));
  stream_close(&stream);
  return all;
}

int main(int argc, char **argv) {
  const settings chosen = read_settings(argc, argv);
  int rank, ranks, provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  base_source source = rank ? (base_source){0} : source_open(chosen.path);
  const kmer_stats stats = count(&chosen, &source, rank, ranks);
  const bool done = rank || (source_close(&source) && print_stats(stats));
  MPI_Finalize();
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
