import sys
from pathlib import Path

import pytest

from redlab import RedlabError
from redlab._support.source_text import read_text

TEXT = "// Größe à côté\n__global__ void k(int *x) { x[0] = 1; }\n"


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1", "cp1252"],
)
@pytest.mark.parametrize("name", ["k.cu", "k.py"])
def test_every_documented_encoding_gives_the_same_text(name, encoding, tmp_path):
    (tmp_path / name).write_text(TEXT, encoding, newline="\r\n")
    assert read_text(tmp_path / name) == TEXT


@pytest.mark.parametrize("comment", ["█▓▒░", "ÀÉÎÕÜ", "±°×÷", "核函数"])
def test_utf8_that_looks_like_noise_is_still_utf8(comment, tmp_path):
    (tmp_path / "k.cu").write_text(f"// {comment}\n{TEXT}", "utf-8")
    assert read_text(tmp_path / "k.cu") == f"// {comment}\n{TEXT}"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_at_the_end_of_a_long_file_is_read(encoding, tmp_path):
    text = "int x;\n" * 50_000 + TEXT
    (tmp_path / "k.cu").write_text(text, encoding)
    assert read_text(tmp_path / "k.cu") == text


def test_an_empty_file_is_empty_text(tmp_path):
    (tmp_path / "k.cu").touch()
    assert read_text(tmp_path / "k.cu") == ""


def test_what_make_gpu_reads_needs_no_chardet(monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert "import" in read_text(Path(__file__))


def test_a_coding_line_is_honoured(tmp_path):
    text = "# coding: koi8-r\nname = 'ядро'\n"
    (tmp_path / "k.py").write_text(text, "koi8-r")
    assert read_text(tmp_path / "k.py") == text


@pytest.mark.parametrize("name", ["k.ptx", "k.py"])
def test_a_binary_file_is_refused(name, tmp_path):
    (tmp_path / name).write_bytes(b"\x7fELF\2\1\1" + bytes(9) + bytes(range(256)))
    with pytest.raises(RedlabError, match="binary file"):
        read_text(tmp_path / name)
