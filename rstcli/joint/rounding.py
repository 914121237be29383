"""An encoder's matrices in the integers that ONNX Runtime multiplies."""

import numpy as np

from rstcli.core.arrays import Floats

# The fast int8 kernels for AVX2 add two products in 16 bits, which overflows unless weights stay within ±64.
LARGEST = 64
_NARROWING = LARGEST / 127
_NARROWED = (np.arange(256, dtype=np.uint8).view(np.int8) * _NARROWING).round().astype(np.int8).tobytes()


def narrowed(integers: np.ndarray, scales: Floats) -> tuple[np.ndarray, Floats]:
    """A matrix that is stored as int8 with a scale for each row, within ±LARGEST and in column order."""
    if max(integers.max(), -integers.min()) <= LARGEST:
        return np.asfortranarray(integers), scales
    columns = np.frombuffer(integers.T.tobytes().translate(_NARROWED), np.int8)
    return columns.reshape(integers.T.shape).T, scales / np.float32(_NARROWING)


def rounded(matrix: Floats) -> tuple[np.ndarray, Floats]:
    """The same from floats, which rounds only once."""
    scales = np.abs(matrix).max(1, keepdims=True).clip(min=1e-12) / np.float32(LARGEST)
    return np.asfortranarray((matrix / scales).round().astype(np.int8)), scales
