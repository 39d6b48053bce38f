/* Roost: concurrent containers and parallel kernels for CPU threads and NVIDIA GPUs. This header includes the
 * whole host API. */
#ifndef ROOST_ROOST_H
#define ROOST_ROOST_H

#include <roost/array.h>
#include <roost/atomic.h>
#include <roost/bitset.h>
#include <roost/bloom.h>
#include <roost/context.h>
#include <roost/cuckoo.h>
#include <roost/deque.h>
#include <roost/event.h>
#include <roost/hyperloglog.h>
#include <roost/join.h>
#include <roost/locks.h>
#include <roost/map.h>
#include <roost/memory.h>
#include <roost/multimap.h>
#include <roost/parallel.h>
#include <roost/partition.h>
#include <roost/relational.h>
#include <roost/segments.h>
#include <roost/share.h>
#include <roost/sort.h>
#include <roost/sorted.h>
#include <roost/status.h>
#include <roost/types.h>
#include <roost/vector.h>

#endif
