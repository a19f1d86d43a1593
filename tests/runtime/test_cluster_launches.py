"""`cluster` in sweeps, reports, the command line and notebook 07's launches."""

import numpy as np
import pytest

import redlab
from redlab.cli import main
from redlab.studies.your_kernel.loading import load_version
from redlab.studies.your_kernel.versions import VersionParameters

# Each block leaves its sum in its own slot, and a cluster's first block then gathers them.
SUM = """
__global__ void sum(const int *x, int *out) {
  int first = blockIdx.x - __clusterRelativeBlockRank();
  atomicAdd(&out[blockIdx.x], x[blockIdx.x * blockDim.x + threadIdx.x]);
  if (blockDim.x != 48) { __cluster_barrier_arrive(); __cluster_barrier_wait(); }
  if (blockIdx.x == first && threadIdx.x == 0)
    for (int b = first + 1; b < first + __clusterSizeInBlocks(); ++b) out[first] += out[b], out[b] = 0;
}
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "sum.cu").write_text(SUM)
    return tmp_path / "sum.cu"


def arguments(grid, block):
    return np.ones(grid[0] * block[0], "i4"), np.zeros(grid[0], "i4")


def test_a_sweep_takes_a_cluster_for_each_block():
    clusters = {16: None, 32: 2, 64: 4, 96: 3}
    firsts = []
    table = redlab.sweep(
        redlab.compile_cuda(SUM),
        clusters,
        arguments,
        grid=4,
        cluster=lambda block: clusters[block[0]],
        expected=lambda x, out: firsts.append(out[0]),
    )
    assert list(table.verdict) == ["clean", "clean", "clean", "failed"]
    assert firsts == [16, 2 * 32, 4 * 64] and "no multiple" in table.error[3]


def test_a_report_keeps_its_cluster():
    report = redlab.check(redlab.compile_cuda(SUM), 4, 8, arguments((4,), (8,)), cluster=2)
    assert "(grid 4, cluster 2, block 8, friendly schedule)" in str(report)
    assert redlab.Report.from_json(report.to_json()).cluster == (2, 1, 1)


def test_the_command_line_takes_a_cluster(file, capsys):
    command = [
        "check",
        str(file),
        "--grid",
        "4",
        "-a",
        "i32[n]",
        "-a",
        "i32[blocks]=0",
        "--cluster",
    ]
    assert main([*command, " 2X1"]) == 0
    assert "cluster 2, block 32" in capsys.readouterr().out
    assert main([*command, "two"]) != 0
    assert "cluster" in capsys.readouterr().err


@pytest.mark.parametrize(("attribute", "cluster"), [("", "4"), ("__cluster_dims__(4)", None)])
def test_a_described_grid_grows_and_shrinks_by_whole_clusters(file, attribute, cluster):
    file.write_text(SUM.replace("void", f"void {attribute}"))
    source = VersionParameters(file, None, "i32[n] i32[blocks]=0", 8, 0, cluster=cluster)
    version = load_version(source, "sum", None)
    table = version.sweep([(32, 1, 1), (48, 1, 1)])
    assert list(table.verdict) == ["clean", "error"] and table.correct[0]
    assert version.smallest_failure(48).grid == (4, 1, 1)
