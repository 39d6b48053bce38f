"""Hash maps, filters, unique, joins and sorts for NumPy, PyTorch, CuPy and JAX arrays.

Work runs where the arrays are, on CPU threads or a GPU. Results are arrays of the same library.
"""

from ._bitset import Bitset
from ._filters import BloomFilter, CuckooFilter, HyperLogLog
from ._foreign import DeviceArray
from ._maps import HashMap, HashSet
from ._multimap import MultiMap
from ._native import DeviceError, FullError
from ._native import version as __version__
from ._relational import group_reduce, isin, join, unique
from ._segments import repeat, segment_ids, segment_reduce
from ._settings import get_include, set_allocator, set_num_threads, trim
from ._sorting import argsort, merge, searchsorted, segment_sort, sort

__all__ = [
    "Bitset",
    "BloomFilter",
    "CuckooFilter",
    "DeviceArray",
    "DeviceError",
    "FullError",
    "HashMap",
    "HashSet",
    "HyperLogLog",
    "MultiMap",
    "__version__",
    "argsort",
    "get_include",
    "group_reduce",
    "isin",
    "join",
    "merge",
    "repeat",
    "searchsorted",
    "segment_ids",
    "segment_reduce",
    "segment_sort",
    "set_allocator",
    "set_num_threads",
    "sort",
    "trim",
    "unique",
]
