"""Read the engine's trace."""

import functools

from redlab.findings.trace import Event, Trace
from redlab.lockstep.explain.scene import Scene, lanes_of


def read_trace(scene: Scene) -> Trace:
    run, listing = scene.run, scene.listing
    target_of = functools.cache(scene.target)
    events = []
    for pc, warp, mask, undefined, bits, places in run.events.tolist():
        kind, lanes, target = listing.access_of(pc), lanes_of(mask), None
        read_from: list[int] = places[lanes].tolist() if kind == "shuffle" else []
        area = (
            run.memory.area_of(int(places[lanes[0]]))
            if kind in ("read", "write", "atomic")
            else None
        )
        if area is not None:
            target = target_of(run.memory.areas.index(area), pc)
            read_from = ((places[lanes] - area.start) // target.dtype.itemsize).tolist()
        values = scene.typed(bits, pc, target).tolist()
        hidden = mask if kind.endswith("barrier") else undefined
        events.append(
            Event(
                kind,
                scene.block_of(warp),
                warp % run.shape.block_warps,
                *listing.line_of(pc),
                tuple(lanes),
                tuple(None if hidden >> lane & 1 else values[lane] for lane in lanes),
                target.space if target else "",
                target.name if target else "",
                tuple(read_from),
                target.dtype.itemsize if target else 0,
            )
        )
    return Trace(tuple(events), run.lost_events)
