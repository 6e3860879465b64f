"""Names for the array types that cross module borders."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Labels = NDArray[np.int32]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
