import numpy as np
import pytest

from sweep import InputError
from sweep.model.arrays import rank_points


def test_more_points_than_32_bits_can_number_are_refused():
    zeros = np.broadcast_to(0.0, 2**31)
    with pytest.raises(InputError, match="at most 2,147,483,647 points"):
        rank_points(zeros, zeros)
