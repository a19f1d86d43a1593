"""Objects of the program's that graphs keep alive, and whose destructor runs when the last lets go."""

from collections import Counter

from redlab.hosts.native.call_table import UInt, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import Graph, UserObject
from redlab.hosts.native.status_codes import require
from redlab.runtime.work_clocks import Stream

_MOVES = 1  # a flag by which a graph takes over the caller's references


@serves("*UserObjectCreate")
def create(context: Context, target: int, data: int, destructor: int, count: UInt) -> None:
    context.hand_out(target, UserObject(destructor, data, count))


@serves("*UserObjectRetain")
def retain(context: Context, thing: UserObject, count: UInt) -> None:
    thing.references += count


@serves("*UserObjectRelease", always=True)
def release(context: Context, thing: UserObject, count: UInt) -> None:
    require(count <= thing.references, "the object has fewer references")
    thing.references -= count
    if thing.references == 0:
        context.drop(thing)
        stream = Stream("a destructor", thing, is_blocking=False)
        context.callbacks.enqueue(stream, thing.destructor, (thing.data,))


@serves("*GraphRetainUserObject")
def retain_in_graph(
    context: Context, graph: Graph, thing: UserObject, count: UInt, flags: UInt
) -> None:
    graph.objects[thing] += count
    thing.references += 0 if flags & _MOVES else count


@serves("*GraphReleaseUserObject")
def release_in_graph(context: Context, graph: Graph, thing: UserObject, count: UInt) -> None:
    require(count <= graph.objects[thing], "the graph has fewer references to the object")
    graph.objects -= Counter({thing: count})
    release(context, thing, count)


def release_all(context: Context, graph: Graph) -> None:
    while graph.objects:
        release(context, *graph.objects.popitem())
