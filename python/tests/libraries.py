"""Each array library and device that the tests run on. One that is not installed is skipped."""

import contextlib
import functools

import numpy as np
import pytest

import roost

NUMBERS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
NUMPY_ONLY = ["M8[s]", "m8[ms]", "S3", "U2", "U70", "g", "G", ">i4", ">f8", np.dtype("i1,f8", align=True)]


@functools.cache
def has_gpu():
    try:
        roost.Bitset(1, device="cuda")
    except roost.DeviceError:
        return False
    return True


class NumPy:
    device = "cpu"
    dtypes = NUMBERS + NUMPY_ONLY
    kind = np.ndarray

    def put(self, array):
        """Keeps the array's strides where the library can."""
        return array

    def fetch(self, result):
        assert result.ctypes.data % 256 == 0
        return result

    def get(self, result):
        if isinstance(result, tuple):
            return tuple(map(self.get, result))
        assert isinstance(result, self.kind)
        return self.fetch(result)

    def stream(self):
        return contextlib.nullcontext()


class Strict(NumPy):
    """Stands for any library of the array API standard."""

    dtypes = tuple(dtype for dtype in NUMBERS if dtype != "f2")

    def __init__(self):
        self.xp = pytest.importorskip("array_api_strict")
        self.kind = type(self.xp.asarray(0))

    def put(self, array):
        return self.xp.asarray(array)

    def fetch(self, result):
        return np.from_dlpack(result)


def with_strides(array, put):
    """Puts the array as every other item of a longer one, if it is not dense."""
    return put(array) if array.flags.c_contiguous else put(np.stack([array, array], axis=-1))[..., 1]


class Torch(NumPy):
    dtypes = NUMBERS

    def __init__(self, device, own_stream=False):
        self.torch = pytest.importorskip("torch")
        self.device, self.kind = device, self.torch.Tensor
        if own_stream:
            self.stream = lambda: self.torch.cuda.stream(self.torch.cuda.Stream())

    def put(self, array):
        return with_strides(array, lambda dense: self.torch.from_numpy(dense.copy()).to(self.device))

    def fetch(self, result):
        assert result.device.type == self.device
        return result.cpu().numpy()


class CuPy(NumPy):
    device = "cuda"
    dtypes = NUMBERS

    def __init__(self, own_stream=False):
        self.cupy = pytest.importorskip("cupy")
        self.kind = self.cupy.ndarray
        if own_stream:
            self.stream = lambda: self.cupy.cuda.Stream(non_blocking=True)

    def put(self, array):
        return with_strides(array, self.cupy.asarray)

    def fetch(self, result):
        return result.get()


class OnlyInterface:
    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__


class CudaInterface(CuPy):
    def __init__(self):
        super().__init__()
        self.kind = roost.DeviceArray

    def put(self, array):
        return OnlyInterface(super().put(array))

    def fetch(self, result):
        by_interface = self.cupy.asarray(OnlyInterface(result)).get()
        np.testing.assert_array_equal(self.cupy.from_dlpack(result).get(), by_interface)
        return by_interface


class Jax(NumPy):
    dtypes = NUMBERS

    def __init__(self, device):
        self.jax = pytest.importorskip("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.device, self.kind, self.place = device, self.jax.Array, self.jax.devices(device)[0]

    def put(self, array):
        return self.jax.device_put(array, self.place)

    def fetch(self, result):
        assert result.device == self.place
        return np.asarray(result)


LIBRARIES = {
    "numpy": NumPy,
    "strict": Strict,
    "torch": lambda: Torch("cpu"),
    "jax": lambda: Jax("cpu"),
    "torch_cuda": lambda: Torch("cuda"),
    "torch_cuda_stream": lambda: Torch("cuda", own_stream=True),
    "cupy_cuda": CuPy,
    "cupy_cuda_stream": lambda: CuPy(own_stream=True),
    "interface_cuda": CudaInterface,
    "jax_cuda": lambda: Jax("cuda"),
}
