"""Element types, as NumPy's dtypes, and their numbers in the C API."""

from typing import Any, TypeAlias

import numpy as np

DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

BOOL, BYTE, INT32, INT64, UINT64, FLOAT32, FLOAT64 = map(np.dtype, ["?", "u1", "i4", "i8", "u8", "f4", "f8"])
UINT32, COMPLEX128 = np.dtype("u4"), np.dtype("c16")
# NumPy has no such type, so this one stands for it.
BFLOAT16 = np.dtype([("bfloat16", "u2")])

# roost_type and roost_op
C_TYPES: dict[DType, int] = {
    np.dtype(code): number
    for number, code in enumerate(["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"], start=1)
}
C_TYPES[BOOL] = C_TYPES[BYTE]
C_OPS = {"sum": 1, "min": 2, "max": 3, "count": 4, "prod": 5, "mean": 8}

# The types that every device can convert. All others are NumPy's alone.
NUMBERS: frozenset[DType] = frozenset([*C_TYPES, BFLOAT16, *map(np.dtype, ["f2", "c8", "c16"])])


def name_of(dtype: DType) -> str:
    return "bfloat16" if dtype == BFLOAT16 else str(dtype)


def is_float(dtype: DType) -> bool:
    return dtype.kind in "fc" or dtype == BFLOAT16


def plain(dtype: DType, name: str) -> DType:
    """The dtype in this machine's byte order. Raises unless its items are plain bytes."""
    if name_of(dtype) == "bfloat16":
        return BFLOAT16
    if dtype.hasobject or dtype.isbuiltin == 2:
        raise TypeError(f"{name} has dtype {dtype}, which is not one of NumPy's fixed-width types")
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def dtype_from(given: Any, name: str) -> DType:
    """Takes a dtype of NumPy, CuPy, JAX or PyTorch, or the name of one."""
    if type(given).__module__ == "torch":
        given = str(given).removeprefix("torch.")
    if isinstance(given, str) and given == "bfloat16":
        return BFLOAT16
    if given is None:
        raise TypeError(f"{name} is None, which is no dtype")
    try:
        return plain(np.dtype(given), name)
    except TypeError as error:
        raise TypeError(f"{name} is {given!r}, which is no fixed-width dtype") from error


def arithmetic_type(dtype: DType, name: str) -> int:
    if dtype not in C_TYPES:
        raise TypeError(
            f"{name} has dtype {name_of(dtype)}, but arithmetic needs integers, float32 or float64"
        )
    return C_TYPES[dtype]


def op_from(op: str, *allowed: str) -> int:
    if op not in allowed:
        raise ValueError(f"op is {op!r}; it must be one of {', '.join(allowed)}")
    return C_OPS[op]


def sum_dtype(dtype: DType) -> DType:
    """That of NumPy's sums."""
    return {"f": dtype, "u": UINT64}.get(dtype.kind, INT64)
