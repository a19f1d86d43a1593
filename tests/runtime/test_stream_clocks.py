"""The streams' clocks against plain sets of earlier work."""

import random

import pytest

from redlab.runtime.streams import Streams
from redlab.runtime.work_clocks import LEGACY, Clock, Stream

STREAMS = [LEGACY, *(Stream(name) for name in "abc")]


@pytest.mark.parametrize("seed", range(40))
def test_stream_clocks_agree_with_plain_sets_on_a_random_program(seed):
    rng = random.Random(seed)
    streams = Streams()
    done = {stream: set() for stream in STREAMS}  # when each stream gets to its present end
    host = set()
    queued = []
    events = [(Clock(), set())]
    for _ in range(80):
        (stream,) = rng.choices(STREAMS, [1, 6, 6, 6])
        done[stream] |= host.union(*(done.values() if stream == LEGACY else [done[LEGACY]]))
        (action,) = rng.choices(["work", "record", "wait", "host"], [5, 3, 2, 1])
        if action == "work":
            number, before = streams.enqueue(stream)
            assert {work for work in queued if before.covers(*work)} == done[stream]
            queued.append((stream, number))
            done[stream].add((stream, number))
            continue
        events.append((streams.position(stream), set(done[stream])))
        clock, work = rng.choice(events)
        if action == "wait":
            streams.wait(stream, clock)
            done[stream] |= work
        elif action == "host":
            streams.host_waits(clock)
            host |= work
