"""The streams' clocks against plain sets of earlier work."""

import random

import pytest

from redlab.runtime.streams import Streams
from redlab.runtime.work_clocks import LEGACY, Clock, Stream


@pytest.mark.parametrize("non_blocking", ["", "c", "bc"])
@pytest.mark.parametrize("seed", range(40))
def test_stream_clocks_agree_with_plain_sets_on_a_random_program(seed, non_blocking):
    rng = random.Random(seed)
    streams = Streams()
    if non_blocking or seed % 2:
        streams.allow_all_kinds()
    every = [LEGACY, *(Stream(name, is_blocking=name not in non_blocking) for name in "abc")]
    done = {stream: set() for stream in every}  # when each stream gets to its present end
    host = set()
    queued = []
    events = [(Clock(), set())]
    for _ in range(80):
        (stream,) = rng.choices(every, [2, 6, 6, 6])
        awaited = [each for each in every if each.is_blocking and LEGACY in (each, stream)]
        done[stream] |= host.union(*(done[each] for each in awaited if stream.is_blocking))
        (action,) = rng.choices(["work", "record", "wait", "host"], [5, 3, 2, 1])
        if action == "work":
            number, before = streams.enqueue(stream)
            assert {work for work in queued if before.covers(*work)} == done[stream]
            queued.append((stream, number))
            done[stream].add((stream, number))
            continue
        events.append((streams.mark(stream), set(done[stream])))
        clock, work = rng.choice(events)
        if action == "wait":
            streams.wait(stream, clock)
            done[stream] |= work
        elif action == "host":
            streams.host_waits(clock)
            host |= work
