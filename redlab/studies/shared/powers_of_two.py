"""The block sizes at which a reduction by shuffles has a partner for every lane."""

import math

from redlab.model.gpus import WARP_LANES


def is_power_of_two(number: int) -> bool:
    return number.bit_count() == 1


def warps_in(threads: int) -> int:
    return math.ceil(threads / WARP_LANES)


def shuffles_by_powers_of_two(threads: int) -> bool:
    """Whether each shuffle of a block's reduction is among a power of two of lanes.

    The block reduces within each warp, of which the last may be partial, and then across one lane
    for each warp.
    """
    warps = warps_in(threads)
    lanes_of_last_warp = threads - (warps - 1) * WARP_LANES
    return is_power_of_two(warps) and is_power_of_two(lanes_of_last_warp)
