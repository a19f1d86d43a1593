"""The bits of a numeric literal, as an operand of a given type."""

import numpy as np

from redlab.ptx.syntax import TYPE_BITS, Number

_FLOAT_TYPES = {16: np.float16, 32: np.float32, 64: np.float64}


def literal_bits(number: Number, kind: str) -> int:
    width = TYPE_BITS.get(kind, 8)
    value = number.value
    if kind == "pred":
        return int(value != 0)
    is_float = kind in ("f32", "f64")
    if isinstance(value, int):
        if not is_float or number.float_bits == width:
            return value
        if number.float_bits:
            raw = value.to_bytes(number.float_bits // 8, "little")
            value = float(np.frombuffer(raw, _FLOAT_TYPES[number.float_bits])[0])
    with np.errstate(over="ignore"):
        return int.from_bytes(
            np.array(value, _FLOAT_TYPES.get(width, np.float64)).tobytes(), "little"
        )
