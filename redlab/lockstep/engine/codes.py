"""The numbers by which the encoder, the engine and the reader of its results understand each other."""

WARP_LANES = 32
ALL_LANES = (1 << WARP_LANES) - 1
GROUP_WARPS = 4  # of a warpgroup
# The limits of one lane's access to memory
MAX_ELEMENTS = 8
MAX_ACCESS_BYTES = 32
ARITHMETIC_SOURCES = 4  # a meaning takes up to this many; the encoder supplies zeros for the rest

# Instruction families. The interpreter relies on their order: LOAD to ATOMIC access memory, those
# before BRANCH leave the active lanes together and running, and those from MBARRIER on are
# asynchronous.
(
    COMPUTE, LOAD, STORE, ATOMIC, FENCE, COPY, FORGET, READ_CLOCK, READ_ACTIVE_LANES, ENTER, PRINT,
    MALLOC, FREE, COPY_OPERANDS, AWAIT_GRID, RELEASE_GRID, TOUCH_REGISTERS, ACQUIRE_MAP,
    BRANCH, LOOP, BRANCH_TABLE, COLLECTIVE, BARRIER, CALL, RETURN, ALLOCATE, SAVE_STACK,
    RESTORE_STACK, EXIT, TRAP, UNSUPPORTED,
    MBARRIER, ASYNC_COPY, COMMIT_GROUP, WAIT_GROUP, CLUSTER_ARRIVE, CLUSTER_WAIT,
) = range(37)  # fmt: skip

# Kinds of barrier and of collective. The engine relies on their order: the barriers that reduce come
# last, the shuffles come first, the matrix operations follow all other collectives, and those of a
# warpgroup follow them.
BARRIER_SYNC, BARRIER_ARRIVE, BARRIER_COUNT, BARRIER_ALL, BARRIER_ANY = range(5)
(
    SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX, VOTE_ALL, VOTE_ANY, VOTE_UNIFORM,
    VOTE_BALLOT, MATCH_ANY, MATCH_ALL, ELECT, REDUX, WARP_BARRIER,
) = range(13)  # fmt: skip
MATRIX_MEETING, MATRIX_ADDRESSES, MATRIX_EXCHANGE, MATRIX_PRODUCT = range(32, 36)  # collectives too
GROUP_PRODUCT, GROUP_FENCE, GROUP_COMMIT, GROUP_WAIT, MORE_REGISTERS, FEWER_REGISTERS = range(
    36, 42
)
GRID_BARRIER = 16  # one past the block's named barriers

# What an mbarrier instruction does. TRANSACT changes only the count of bytes.
INITIALIZE, INVALIDATE, ARRIVE, TRANSACT, TEST_PHASE, ARRIVE_AFTER_COPIES = range(6)
# Kinds of asynchronous copy: cp.async; a bulk one in a group or on an mbarrier; st.async and
# red.async; and the arrival of cp.async.mbarrier.arrive
SMALL_GROUP, BULK_GROUP, BULK_TRACKED, ASYNC_STORE, ASYNC_ARRIVAL = range(5)

# How definedness passes through a computation
MIXES, ADDS, MULTIPLIES, BITWISE, ANDS, ORS, SELECTS, MOVES_FIRST, MOVES_TWO, DIVIDES = range(10)

# State spaces. The four between GENERIC and GLOBAL are *small*: 32 bits address them, and a generic
# address in one of them is (space << WINDOW_SHIFT) + address.
GENERIC, SHARED, LOCAL, CONSTANT, PARAMETER, GLOBAL = range(6)
WINDOW_SHIFT = 32
GLOBAL_START = 1 << 48
GLOBAL_SHIFT = 40
RANK_SHIFT = 27  # see `AddressSpace` in ir/layout.py
RANK_FIELD = 31 << RANK_SHIFT
MAX_CLUSTER_BLOCKS = 16
TOKEN_PENDING_SHIFT = 32  # an mbarrier's token holds the parity of its phase, and the pending count

# What the engine may ask the host (see execution/host_calls.py), and the answers to a free
ASK_REGION, ASK_MALLOC, ASK_FREE, ASK_TO_GO_ON, ASK_TO_REPORT = range(5)
FREED, ALREADY_FREED, NOT_FROM_MALLOC = range(3)

# The flags of a memory access
WRITES = 16
STRONG = 32
BLOCK_SCOPE = 64
VOLATILE = 128
UPDATES = 256  # an atomic
SIZE_SHIFT = 9
SIZE = 7 << SIZE_SHIFT  # the logarithm of the scalar's size, for a strong access or a seed
SEEDS = 1 << 12  # a load that may be the first guess of a compare-and-swap
POLLS = 1 << 13  # a load in a loop that waits for its value to change
UNUSED = 1 << 14  # a load whose value nothing uses
ACCEPTED = 1 << 15  # on a line that `ignore=` names
CLUSTER_SCOPE = 1 << 19
COPIES = 1 << 20  # one end of an asynchronous copy
STARTS_MBARRIER = 1 << 21
POLLS_OTHER_BLOCKS = 1 << 23  # a poll in a loop with a barrier, so it waits for another block
TRUSTS = 1 << 24  # a volatile load whose value is stored as a result, and never looked at
TESTS_BEFORE_SET = 1 << 26  # a poll of a place that is then stored to, as in a lock with no atomic
ANY_POLL = POLLS | POLLS_OTHER_BLOCKS
NARROW_SCOPES = BLOCK_SCOPE | CLUSTER_SCOPE

# To the race detector, an access to one word has a *class*: its flags, and these.
BYTES = 15  # which bytes of the word it touches
WIDENED = 1 << 16  # the unused elements of a vector load
NONCOHERENT = 1 << 17  # in the read-only proxy
INDETERMINATE = 1 << 18  # a store of undefined bits, or one whose lanes conflict
IN_ASYNC_PROXY = 1 << 22
CROWDED = 1 << 25  # a volatile store of several lanes to one address
JOINS_ATOMICS = (
    1 << 27
)  # a load that the screen takes for an atomic; see races/screen/swap_loops.py

# The way by which an access reaches memory (PTX ISA 8.6)
GENERIC_PROXY = 0
READ_ONLY_PROXY = 1  # of ld.global.nc
ASYNC_PROXY = 2  # of bulk copies and wgmma
MAP_PROXY = 3  # of tensor maps

# What an access or a fence adds to happens-before
ACQUIRES = 1
RELEASES = 2
READS = 4  # a strong read, which `red` is not
DECIDES = 8  # a strong read whose value decides something
SEQUENTIAL = 16  # fence.sc
RELEASES_INITS = 32  # fence.mbarrier_init
# The two forms of fence.proxy.async
SHARED_PROXY_FENCE = 64
GLOBAL_PROXY_FENCE = 128
RESTRICTED = 256  # a fence with .sync_restrict, which orders only shared memory
RELEASES_MAPS = 512  # the releasing fence of the proxy of tensor maps

# Register rows that every warp has
ROW_ZERO = 0
ROW_SINK = 1
ROW_LANE = 2
ROW_WARP = 3
ROW_THREAD = 4
ROW_BLOCK = 7
NO_ROW = -1

# An *origin* says where an undefined value was born. From its low bits up, it holds a pc, a *birth*
# (one of the FROM_ numbers), the flag COMPUTED, a region, and a position: a byte offset or a lane.
FROM_MEMORY = 1
FROM_SHUFFLE = 2
FROM_REGISTER = 3
FROM_DIVISION = 4
BIRTH_SHIFT = 22
COMPUTED = 1 << 25  # arithmetic has changed the value since, so it is no plain copy
REGION_SHIFT = 26
POSITION_SHIFT = 39
PC_MASK = (1 << BIRTH_SHIFT) - 1
BIRTH_MASK = 7
REGION_MASK = (1 << 13) - 1
POSITION_MASK = (1 << 24) - 1

# Where an undefined value was used
USED_AS_GUARD, USED_AS_ADDRESS, USED_IN_ATOMIC, USED_IN_STORE, USED_AS_CONTROL, USED_IN_PRINT = (
    range(6)
)

# Why the engine stopped
RUNNING, FINISHED, HALTED, OUT_OF_MEMORY, OUT_OF_TIMESTAMPS = range(5)
UNFORESEEN_WRITE = 5  # to an array whose reads went unrecorded; see execution/read_only.py
PAUSED = 6  # between two blocks, so that helpers can take over; see machine/helping.py

# The tags in printf's log
PRINTED_FORMAT, PRINTED_STRING, PRINTED_NUMBER = range(3)
