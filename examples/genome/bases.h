/* A, C, G and T are 0 to 3, so a base's complement is 3 less it. No k-mer spans a break. */
#ifndef GENOME_BASES_H
#define GENOME_BASES_H

enum { BASE_BREAK = 4, MAX_K = 32 };

#endif
