import gc

import numpy as np
import pytest

from redlab.errors import RedlabError
from redlab.model.arrays import address_of, find_spans
from redlab.model.tensors import as_array


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


class Foreign:
    """A tensor of a library that speaks only DLPack."""

    def __init__(self, array, device=1):
        self.array = array
        self.device = device

    def __dlpack__(self, **request):
        return self.array.__dlpack__(**request)

    def __dlpack_device__(self):
        return self.device, 0


def test_a_value_that_is_no_tensor_is_returned_as_it_is():
    for value in (np.arange(3), np.float32(1), 7, None, (1, 2), Foreign):
        assert as_array(value) is value


def test_any_exporter_shares_its_memory():
    host = np.arange(12).reshape(3, 4)
    as_array(Foreign(host[::2, 1:]))[1, 0] = -1
    assert host[2, 1] == -1
    host.flags.writeable = False
    assert not as_array(Foreign(host)).flags.writeable


def test_a_tensor_on_a_gpu_is_refused():
    with pytest.raises(RedlabError, match="argument x .* copy it to the host"):
        as_array(Foreign(np.arange(3), device=2), "argument x")


@pytest.mark.parametrize(
    "name", ["float32", "float16", "int64", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
)
def test_a_pytorch_tensor_keeps_its_type_and_shares_its_memory(torch, name):
    tensor = torch.arange(6).to(getattr(torch, name)).reshape(2, 3).T[1:]
    array = as_array(tensor)
    assert array.dtype.name == name
    assert array.astype(float).tolist() == [[1, 4], [2, 5]]
    array[0, 1] = 7
    assert tensor.float()[0, 1] == 7


def test_a_slice_keeps_its_alignment_and_its_memory(torch):
    array = as_array(torch.arange(100_000, dtype=torch.float32)[3:])
    gc.collect()
    assert address_of(array) - find_spans([array])[0].start == 12
    assert array[-1] == 99_999


def test_parameters_scalars_and_empty_or_expanded_tensors_convert(torch):
    assert as_array(torch.nn.Parameter(torch.ones(2))).flags.writeable
    assert as_array(torch.tensor(2.5, dtype=torch.bfloat16))[()] == 2.5
    assert as_array(torch.empty(0, 3)).shape == (0, 3)
    assert as_array(torch.ones(1, dtype=torch.bool).expand(4)).strides == (0,)


def test_what_has_no_plain_memory_is_refused(torch):
    conjugate = torch.tensor([1j]).conj()
    for tensor in (
        torch.eye(2).to_sparse(),
        torch.ones(2, device="meta"),
        conjugate,
        conjugate.imag,
    ):
        with pytest.raises(RedlabError, match="cannot be used"):
            as_array(tensor)
