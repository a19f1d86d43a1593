"""Streams, events, the caching allocator and graphs."""

import math

import pytest

from tests.hosts.pytorch.finding_lines import findings, marked, summary

torch = pytest.importorskip("torch")

RACE = [("error", "race")]


def ones(size=4):
    return torch.ones(size, device="cuda")


def side_stream():
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    return side


WAITS = {
    "none": (lambda side: None, RACE),
    "the wrong way": (lambda side: torch.cuda.current_stream().wait_stream(side), RACE),
    "stream": (lambda side: side.wait_stream(torch.cuda.current_stream()), []),
    "event": (lambda side: side.wait_event(torch.cuda.current_stream().record_event()), []),
    "device": (lambda side: torch.cuda.synchronize(), []),
    "item": (lambda side: ones().sum().item(), []),
    "a shape that the host needs": (lambda side: ones()[ones() > 0], []),
    "a query that is ignored": (lambda side: torch.cuda.current_stream().query(), RACE),
}


@pytest.mark.parametrize("wait", WAITS)
def test_a_side_stream_must_wait_for_the_default_one(wait, reports):
    x = ones()
    side = torch.cuda.Stream()
    WAITS[wait][0](side)
    with torch.cuda.stream(side):
        x + 1
    torch.cuda.synchronize()
    assert summary(reports) == WAITS[wait][1]


@pytest.mark.parametrize(("column", "expected"), [(1, []), (0, RACE)])
def test_streams_may_write_other_columns_of_one_tensor(column, expected, reports):
    x = ones((8, 2))
    with torch.cuda.stream(side_stream()):
        x[:, 0] += 1
    x[:, column] += 1
    torch.cuda.synchronize()
    assert summary(reports) == expected


def test_backward_runs_in_the_streams_of_the_forward_pass(clean):
    x = ones().requires_grad_()
    side = side_stream()
    with side:
        y = x.square()
    torch.cuda.current_stream().wait_stream(side)
    y.sum().backward()
    assert x.grad.tolist() == [2] * 4


@pytest.mark.parametrize(("waits", "expected"), [(True, []), (False, RACE)])
def test_the_host_must_wait_for_copies_that_do_not_block(waits, expected, reports):
    on_host = ones().to("cpu", non_blocking=True)
    if waits:
        torch.cuda.synchronize()
    assert on_host.is_pinned() and on_host.sum() == 4
    assert summary(reports) == expected


def test_the_host_must_not_refill_a_pinned_batch_that_is_on_its_way(reports):
    batch = torch.ones(4).pin_memory()
    batch.cuda(non_blocking=True)
    batch.zero_()
    torch.cuda.synchronize()
    assert summary(reports) == RACE


def test_events_give_no_time(clean):
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    with pytest.raises(ValueError, match="recorded"):
        start.elapsed_time(end)
    start.record()
    ones()
    end.record()
    with pytest.raises(RuntimeError, match="completed"):
        start.elapsed_time(end)
    end.synchronize()
    assert math.isnan(start.elapsed_time(end))
    with pytest.raises(ValueError, match="enable_timing"):
        start.elapsed_time(torch.cuda.current_stream().record_event())


@pytest.mark.parametrize(
    ("remedy", "expected"),
    [
        ("none", RACE),
        ("record_stream", []),
        ("wait before the free", []),
        ("wait before the next allocation", []),
        ("allocate no more", [("warning", "race")]),
    ],
)
def test_a_tensor_that_is_freed_while_another_stream_uses_it(remedy, expected, reports):
    main = torch.cuda.current_stream()
    x = ones()
    side = side_stream()
    with side:
        total = x.sum()  # used
    if remedy == "record_stream":
        x.record_stream(side)
    if remedy == "wait before the free":
        main.wait_stream(side)
    del x  # freed
    if remedy == "wait before the next allocation":
        main.wait_stream(side)
    if remedy != "allocate no more":
        torch.zeros(4, device="cuda")  # reused
    torch.cuda.synchronize()
    assert (total.item(), summary(reports)) == (4, expected)
    if remedy == "none":
        assert marked(findings(reports)[0]) == ["used", "freed", "reused"]


def test_a_graph_runs_nothing_until_it_is_replayed(clean):
    x = ones()
    count = torch.zeros(1, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        assert torch.cuda.is_current_stream_capturing()
        total = (2 * x).half().sum()
        noise = torch.rand(1, device="cuda")
        count += 1
    assert count.item() == 0
    seen = []
    for value in (1, 5):
        x.fill_(value)
        graph.replay()
        seen.append((total.item(), count.item(), noise.item()))
    assert [each[:2] for each in seen] == [(8, 1), (40, 2)] and seen[0][2] != seen[1][2]


def test_a_result_of_a_graph_is_unwritten_before_its_first_replay(reports):
    x = ones()
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        y = x + 1
    y.cpu()
    assert summary(reports) == [("error", "uninitialized")]


def test_a_graph_must_not_outlive_its_input(reports):
    x = ones()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x + 1  # captured
    x = ones()  # rebound
    graph.replay()  # replayed
    (finding,) = findings(reports)
    assert (finding.kind, marked(finding)) == ("out-of-bounds", ["captured", "replayed", "rebound"])


@pytest.mark.parametrize(("joins", "expected"), [(True, []), (False, RACE)])
def test_the_branches_of_a_graph_are_ordered_only_by_its_edges(joins, expected, reports):
    x = ones()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        side = side_stream()
        with side:
            x += 1
        if joins:
            torch.cuda.current_stream().wait_stream(side)
        x *= 2
        torch.cuda.current_stream().wait_stream(side)
    graph.replay()
    assert (x.tolist(), summary(reports)) == ([4] * 4, expected)


def test_what_a_capture_forbids_raises(clean):
    x = ones()
    graph = torch.cuda.CUDAGraph()
    with pytest.raises(RuntimeError, match="non-default stream"):
        graph.capture_begin()
    with pytest.raises(RuntimeError, match="without a preceding"):
        graph.replay()
    with side_stream():
        with pytest.raises(RuntimeError, match="Unknown capture error mode"):
            graph.capture_begin(capture_error_mode="strict")
        graph.capture_begin()
        for wait in (x[0].item, x.cpu):
            with pytest.raises(RuntimeError, match="being captured"):
                wait()
        with pytest.raises(RuntimeError, match="Invalidated"):
            graph.capture_end()


def test_graphed_callables_train(clean):
    model = torch.cuda.make_graphed_callables(torch.nn.Linear(4, 2).cuda(), (ones((3, 4)),))
    model(2 * ones((3, 4))).sum().backward()
    assert model.weight.grad.tolist() == [[6] * 4] * 2
