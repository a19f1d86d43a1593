"""The files here have the layout of gpu-benches, with numbers of our own."""

import pytest

from redlab.measure import gpu_benches
from redlab.measure.published import read_points

TEXTS = {
    "gpu-stream": "blockSize threads %occ | init read scale triad 3pt 5pt\n"
    "  64  6912  6.2 %  |  GB/s:  11  12  13  14  15  16\n",
    "gpu-small-kernels": "".join(
        f"{4096 + row}  64kB  1  2  3  21  22  23  24  25  26  \n" for row in range(9)
    ),
    "gpu-l2-cache": "data set  exec time  spread  Eff. bw\n"
    "  512 kB  2048 kB  10ms  0.5%  31.5 GB/s  0 GB/s\n",
    "gpu-latency": "clock: 1095 1755\n  1000000  1755  4  19.5  41.5\n\n  1000000  17",  # cut short
}


@pytest.fixture
def checkout(tmp_path):
    for benchmark, text in TEXTS.items():
        (tmp_path / benchmark).mkdir()
        for name in ("a100_80.txt", "h100_pcie.txt", "h200.txt", "a40.txt", "l40.txt"):
            (tmp_path / benchmark / name).write_text(text)
    return tmp_path


def test_each_timing_lands_in_its_table_and_column(checkout):
    out = checkout / "out"
    assert gpu_benches.main([str(checkout), str(out)]) == 0

    def rows(table):
        return (out / f"{table}.csv").read_text().splitlines()[1:]

    assert rows("fit/occupancy")[:3] == ["a100,fill,64,11", "a100,read,64,12", "a100,scale,64,13"]
    assert rows("test/occupancy")[-2:] == ["l40,stencil3,64,15", "l40,stencil5,64,16"]
    assert rows("fit/sizes")[5:7] == ["gh200,4096,1024,26", "gh200,4104,32,21"]
    assert rows("test/sizes")[0] == "a100,4096,32,21"
    assert rows("test/caches")[:2] == ["a100,2048,31.5", "h100-pcie,2048,31.5"]
    assert rows("test/latency") == ["h100-pcie,4,41.5,1755"]


def test_the_tables_have_the_columns_that_the_fit_reads(checkout):
    out = checkout / "out"
    gpu_benches.main([str(checkout), str(out)])
    for table in (out / "test").iterdir():
        heading_and_first_row = table.read_text().splitlines()[:2]
        table.write_text("\n".join(heading_and_first_row))
    tables = [point.table for point in read_points(out / "test")]
    assert tables == ["occupancy", "sizes", "caches", "latency"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "no such file"),
        ("clock: 1755\n", "h100_pcie.txt holds no timings"),
        ("clock: 1755\n1000000 1755 4\n", "h100_pcie.txt, line 2: expected at least 5 columns"),
    ],
)
def test_a_bad_checkout_is_refused_before_anything_is_written(text, message, checkout, capsys):
    file = checkout / "gpu-latency" / "h100_pcie.txt"
    if text is None:
        file.unlink()
    else:
        file.write_text(text)
    with pytest.raises(SystemExit):
        gpu_benches.main([str(checkout), str(checkout / "out")])
    assert message in capsys.readouterr().err
    assert not (checkout / "out").exists()


def test_a_folder_that_cannot_be_made_is_refused(checkout, capsys):
    (checkout / "out").write_text("a file")
    with pytest.raises(SystemExit):
        gpu_benches.main([str(checkout), str(checkout / "out")])
    assert "Not a directory" in capsys.readouterr().err
