"""The kinds of finding, which reports show and the option `ignore` names."""

# In the order that a report lists them
KINDS = (
    "out-of-bounds",
    "misaligned",
    "store-conflict",
    "race",
    "bad-mask",
    "barrier-divergence",
    "non-uniform",
    "uninitialized",
    "undefined-shuffle",
    "division-by-zero",
    "stack-overflow",
    "trap",
    "bad-call",
    "autotuning",
    "hang",
    "unsupported",
)
