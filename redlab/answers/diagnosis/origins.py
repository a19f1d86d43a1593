"""Find the line that made the infinity or the NaN which spoils a result."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from redlab.answers.subject import Attempt, Subject
from redlab.lockstep.explain.nonfinite import Follower, Origin

_MOST_TRIED = 16  # of one launch's origins


def find_origin(subject: Subject, wrong: Attempt, index: int) -> Origin | None:
    """Find what spoils one element of the result, or None if no kernel made the cause."""
    assert wrong.result is not None
    spoilt = wrong.result[index]
    if np.isfinite(spoilt) and spoilt != 0:  # a zero may come of dividing by an infinity
        return None

    def is_cured(follower: Follower) -> bool:
        result = subject.probe(wrong.trial.x, wrong.schedule, follower=follower)
        return result is None or not np.array_equal(result[index], spoilt, equal_nan=True)

    follower = Follower()
    if is_cured(follower):
        return None
    first = _to_blame(follower.origins, lambda heals: is_cured(Follower(heals)))
    if first is None or first.nan or not np.isnan(spoilt):
        return first
    later = [origin for origin in follower.origins if origin.nan and origin.launch > first.launch]
    second = _to_blame(later, lambda heals: is_cured(Follower(heals)))
    return replace(first, nan=second.nan) if second else first


def _to_blame(
    origins: list[Origin], is_cured_by: Callable[[Callable[[Origin], bool]], bool]
) -> Origin | None:
    """Find the first launch whose values the fault needs, and its first origin that is enough."""
    for launch in dict.fromkeys(origin.launch for origin in origins):
        so_far = {origin for origin in origins if origin.launch <= launch}
        if is_cured_by(so_far.__contains__):
            own = [origin for origin in origins if origin.launch == launch][:_MOST_TRIED]
            enough = (one for one in own if not is_cured_by((so_far - {one}).__contains__))
            needed = (one for one in own if is_cured_by({one}.__contains__))
            return next(enough, None) or next(needed, None)
    return None
