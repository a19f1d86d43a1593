"""What the emulated GPU adds to the cost of PyTorch's operators on small tensors."""

import importlib.util
import statistics
import timeit

import redlab

_TURNS = 7  # of each side, of which the fastest counts


def _operators(device):
    import torch

    x, y = torch.randn(2, 8, 8, device=device)
    return {
        "x + y": lambda: x + y,
        "x.mul_(1)": lambda: x.mul_(1),
        "x.sum(1)": lambda: x.sum(1),
        "x @ y": lambda: x @ y,
        "x.half()": x.half,
        "x[:, :4] + 1": lambda: x[:, :4] + 1,
        "torch.zeros": lambda: torch.zeros(8, device=device),
        "torch.randn": lambda: torch.randn(8, device=device),
        "layer_norm": lambda: torch.layer_norm(x, [8]),
        "x[0, 0].item()": lambda: x[0, 0].item(),
    }


def _times(device, calls):
    operators = _operators(device).items()
    return {name: 1e6 * timeit.timeit(run, number=calls) / calls for name, run in operators}


def microseconds(calls=300):
    """For each operator, its time on CPU tensors without redlab, and on CUDA tensors with it."""
    plain = []
    checked = []
    for _ in range(_TURNS):
        plain.append(_times("cpu", calls))
        with redlab.checking():
            checked.append(_times("cuda", calls))
    return {
        name: tuple(min(turn[name] for turn in turns) for turns in (plain, checked))
        for name in plain[0]
    }


def report():
    print(
        "\nWall time of PyTorch's operators on 8 x 8 tensors: on the CPU, and added by the checker"
    )
    if importlib.util.find_spec("torch") is None:
        print("  PyTorch is not installed (make extras)")
        return
    times = microseconds()
    for name, (plain, checked) in times.items():
        print(f"  {name:<18} {plain:5.1f} us  +{checked - plain:4.0f} us ({checked / plain:.0f} x)")
    print(f"  median +{statistics.median(b - a for a, b in times.values()):.0f} us")


if __name__ == "__main__":
    report()
