import math

from redlab.runtime.shape_table import ShapeRow, shape_table
from redlab.timing.recommending import recommend


def table(times, **columns):
    seconds = [time * 1e-6 for time in times.values()]
    rows = shape_table(ShapeRow(block, "clean") for block in times)
    return rows.assign(estimated_seconds=seconds, **columns)


def test_the_fastest_with_its_reason():
    advice = recommend(table({32: 40, 128: 10}, limited_by=["block starts", "memory bandwidth"]))
    assert str(advice) == (
        "block 128: an estimated 10 µs, limited by memory bandwidth;"
        " block 32 takes 4 times as long, limited by block starts"
    )


def test_ties_are_named():
    advice = recommend(table({(16, 16, 1): 10.4, (64, 1, 1): 10.6, (512, 1, 1): 10}))
    assert (advice.block, advice.ties) == (512, ((16, 16),))
    assert "it ties with 16x16, within 5%" in advice.reason
    advice = recommend(table({100: 10, 128: 10.1}))
    assert advice.block == 128 and "all 2 shapes tie" in advice.reason
    assert "and 2 more" in recommend(table(dict.fromkeys(range(1, 12), 1) | {12: 2})).reason


def test_only_a_right_answer_is_recommended():
    rows = table(
        {32: 1, 64: 2, 96: math.nan, 128: 3},
        verdict=["error", "clean", "clean", "clean"],
        correct=[True, False, True, True],
    )
    assert recommend(rows).block == 128 and "3 shapes left out" in recommend(rows).reason
    assert recommend(rows[:3]) is None
