"""Every place where the checker is more lenient than the PTX ISA, and the test for each.

The engine records such a fault like any other, with the number of its exemption. Only when the
faults are explained is it dropped or turned into a warning, and counted in `Report.excused`.
With `strict=True` it stays an error.
"""

from dataclasses import dataclass

from redlab.lockstep.engine.codes import (
    ANY_POLL,
    BIRTH_MASK,
    BIRTH_SHIFT,
    BYTES,
    COMPUTED,
    FROM_MEMORY,
    FROM_REGISTER,
    INDETERMINATE,
    POLLS,
    POSITION_MASK,
    POSITION_SHIFT,
    REGION_MASK,
    REGION_SHIFT,
    SEEDS,
    SIZE,
    STRONG,
    UNUSED,
    UPDATES,
    VOLATILE,
    WIDENED,
    WRITES,
)
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import count_ones, is_null
from redlab.lockstep.engine.machine.device_state import DeviceState, Region
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT


@dataclass(frozen=True)
class Exemption:
    name: str
    reason: str  # why real code may do this
    warning: str = ""  # the advice, if it leaves a warning; otherwise it leaves no finding


EXEMPTIONS: dict[int, Exemption] = {}


def _exemption(name: str, reason: str, warning: str = "") -> int:
    EXEMPTIONS[len(EXEMPTIONS) + 1] = Exemption(name, reason, warning)
    return len(EXEMPTIONS)


_VOLATILE_ADVICE = (
    "both are volatile, which orders nothing; prefer a barrier, or atomics with fences"
)

SAME_BITS = _exemption(
    "same-bits", "whichever of two stores of the same bits wins, memory ends up the same"
)
CAS_SEED = _exemption(
    "cas-seed", "a stale first guess only makes a compare-and-swap loop go round again"
)
WIDENED_LOAD = _exemption(
    "widened-load", "compilers widen a load to a whole vector, and drop the other elements"
)
PADDING = _exemption("padding", "copying a struct copies the bytes between its fields too")
DRIVER_SCRATCH = _exemption(
    "driver-scratch", "NVIDIA's cooperative groups rely on the hardware in reserved shared memory"
)
READ_BEFORE_COPY = _exemption(
    "read-before-copy",
    "cuda::pipeline and CUTLASS refill a stage that has been read, with a barrier but no proxy fence",
)
MBARRIER_TEARDOWN = _exemption(
    "mbarrier-teardown",
    "cuda::pipeline lets one lane sign off for its warp, after only a match, and the last invalidates",
)
REMOTE_ARRIVAL = _exemption(
    "remote-arrival",
    "CUTLASS frees a stage of another block's shared memory with an mbarrier of the default scope",
)
MBARRIER_REUSE = _exemption(
    "mbarrier-reuse", "an mbarrier that is no longer used is only eight bytes of shared memory"
)
COPY_TO_OWN_BLOCK = _exemption(
    "copy-to-own-block", "a loop over all ranks of a cluster sends to its own block too"
)
COPY_BEFORE_PRODUCT = _exemption(
    "copy-before-product",
    "CUTLASS gives wgmma what cp.async has brought, with a wait and a barrier but no proxy fence",
)
VIRTUAL_REGISTERS = _exemption(
    "virtual-registers",
    "compilers copy the registers of a wgmma and move arithmetic past its fence, and ptxas undoes it",
)
HOST_TENSOR_MAP = _exemption(
    "host-tensor-map", "many programs copy a tensor map to global memory, and use it with no fence"
)
FINISHED_BUTTERFLY = _exemption(
    "finished-butterfly",
    "lanes that combine the same inputs may round differently, and any of their results will do",
)
TESTED_SEED = _exemption(
    "tested-seed",
    "a minimum or maximum skips its compare-and-swap when the first guess already wins",
    "some threads trust this plain read and skip the compare-and-swap; make it volatile or atomic",
)
UNUSED_LOAD = _exemption(
    "unused-load",
    "a value that nothing uses cannot change the result",
    "nothing uses the value that is read; drop the load, or order it",
)
VOLATILE_IN_WARP = _exemption(
    "volatile-in-warp", "code from before sm_70 counts on lanes running in step", _VOLATILE_ADVICE
)
POLLED_FLAG = _exemption(
    "polled-flag", "a loop that waits for a flag reads it while it changes", _VOLATILE_ADVICE
)
VOLATILE_AFTER_SIGNAL = _exemption(
    "volatile-after-signal",
    "CUDA's programming guide lets the last block read fenced results through volatile, with no fence",
    _VOLATILE_ADVICE,
)
SHUFFLE_BETWEEN = _exemption(
    "shuffle-between",
    "a load has finished by the time that its warp completes a shuffle, vote or redux",
    "a shuffle, vote or redux between them orders no memory; add a syncwarp",
)
EARLY_EXIT = _exemption(
    "early-exit",
    "the hardware does not wait for threads that have exited",
    "the barrier opens without them, so make sure that it needs nothing from them",
)
UNTYPED_BYTES = _exemption(
    "untyped-bytes",
    "the undefined part of a word that was only copied may be padding, where no type is known",
    "this is harmless if those bytes are padding; pass an array of the real dtype to tell",
)


@inlined
def is_store(access: int) -> bool:
    return (access & (WRITES | UPDATES)) == WRITES


@inlined
def stores_same_bits(access: int, value: int, other: int, other_value: int) -> bool:
    """Whether two accesses to one word store the same bits. An undefined value equals nothing."""
    is_indeterminate = ((access | other) & INDETERMINATE) != 0
    if not (is_store(access) and is_store(other)) or is_indeterminate:
        return False
    common_bytes = access & other & BYTES
    # The first product moves bit n of the mask to the lowest bit of byte n.
    common_bits = ((common_bytes * 0x204081) & 0x01010101) * 0xFF
    return ((value ^ other_value) & common_bits) == 0


@inlined
def _is_seed_of(load: int, write: int) -> bool:
    """Whether a load may be the first guess of a compare-and-swap that makes this write.

    A wide compare-and-swap may be seeded in parts, since a torn guess only fails.
    """
    is_no_wider = (load & SIZE) <= (write & SIZE)
    return (load & SEEDS) != 0 and (write & STRONG) != 0 and is_no_wider


@inlined
def is_volatile_hand_over(access: int, other: int) -> bool:
    """Whether the two accesses of a race are a volatile read and a volatile write of one scalar."""
    are_volatile = (access & other & VOLATILE) != 0
    have_same_size = (access & SIZE) == (other & SIZE)
    both_write = (access & other & WRITES) != 0
    return are_volatile and have_same_size and not both_write


@compiled
def race_exemption(access: int, other: int, is_same_block: bool, is_in_scope: bool) -> int:
    """What the two access classes of a race, and where their threads are, can excuse."""
    either = access | other
    if either & WIDENED:
        return WIDENED_LOAD
    if is_in_scope and (_is_seed_of(access, other) or _is_seed_of(other, access)):
        return CAS_SEED
    is_polled = (either & (POLLS if is_same_block else ANY_POLL)) != 0
    if is_polled and is_volatile_hand_over(access, other):
        return POLLED_FLAG
    return UNUSED_LOAD if either & UNUSED else NOT_EXEMPT


def seed_exemption(loaded: int, swapped: int, is_tested: bool) -> int:
    """The final exemption of a race that the engine excused as CAS_SEED, once the launch is over.

    `loaded` counts the lanes that ran the load, and `swapped` those that went on to a
    compare-and-swap of the same address. `is_tested` says that the value may skip that.
    """
    if swapped == loaded:
        return CAS_SEED
    return TESTED_SEED if is_tested and swapped else NOT_EXEMPT


@compiled
def _is_padding(region: Region, inside: int, bits: int) -> bool:
    if is_null(region.padding):
        return False
    for byte in range(8):
        is_undefined = ((bits >> (8 * byte)) & 0xFF) != 0
        if is_undefined and not region.padding[(inside + byte) % region.element_bytes]:
            return False
    return True


@compiled
def undefined_store_exemption(
    device: DeviceState, region: Region, inside: int, size: int, bits: int, origin: int
) -> int:
    """What excuses undefined `bits` in a scalar that is stored `inside` bytes into a global region.

    Plain bytes may hold a struct, and then the type that the value was loaded from decides.
    """
    if _is_padding(region, inside, bits):
        return PADDING
    birth = (origin >> BIRTH_SHIFT) & BIRTH_MASK
    is_copy = birth in (FROM_MEMORY, FROM_REGISTER) and not origin & COMPUTED
    if not (region.holds_anything and is_copy):
        return NOT_EXEMPT
    source = device.regions[(origin >> REGION_SHIFT) & REGION_MASK]
    if birth == FROM_MEMORY and source.element_bytes:
        position = (origin >> POSITION_SHIFT) & POSITION_MASK
        return PADDING if _is_padding(source, position, bits) else NOT_EXEMPT
    is_whole_bytes = (bits & 0x0101010101010101) * 0xFF == bits
    is_partly_defined = count_ones(bits) < 8 * size
    return UNTYPED_BYTES if is_whole_bytes and is_partly_defined else NOT_EXEMPT
