"""The arithmetic of comparison, against plain whole-tensor versions of it."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.utils._python_dispatch import TorchDispatchMode

from wafer_harness.check.compare import worst_error
from wafer_harness.check.diagnose import structure_fault, value_fault
from wafer_harness.check.tolerance import Bounds, Tolerance, scale_of
from wafer_harness.tensors.outputs import Outputs
from wafer_harness.tensors.pieces import pieces

BOUNDS = Bounds(1e-4, 1e-4)


@given(st.lists(st.integers(0, 6), max_size=4), st.integers(1, 50))
def test_pieces_cover_a_tensor_once_and_in_order(shape, limit):
    tensor = torch.arange(math.prod(shape)).view(shape)
    seen = []
    for offset, index in pieces(tensor, limit):
        assert offset == len(seen)
        assert tensor[index].numel() <= limit
        seen += tensor[index].flatten().tolist()
    assert seen == list(range(tensor.numel()))


# Multiples of a power of two, so that neither version rounds at the edge.
values = st.one_of(st.integers(-40, 40).map(lambda n: n / 8), st.sampled_from([math.nan, math.inf, -math.inf]))


@given(
    st.lists(st.tuples(values, values), min_size=1, max_size=3),
    st.sampled_from([0, 0.25, 1]),
    st.sampled_from([0, 0.5, 8]),
)
def test_matching_means_what_isclose_means(pairs, rtol, atol):
    got, want = torch.tensor(pairs).T
    close = torch.isclose(got, want, rtol=rtol, atol=atol, equal_nan=True)
    assert (worst_error(got, want, Bounds(rtol, atol)) <= 1) == bool(close.all())


@given(st.integers(-35, 35), st.integers(1, 200_000), st.booleans())
def test_scale_is_the_rms_of_the_finite_values_at_any_magnitude(exponent, size, with_holes):
    finite = torch.randn(size, generator=torch.Generator().manual_seed(size)) * 10.0**exponent
    tensor = torch.cat([finite, torch.tensor([math.nan, -math.inf] * with_holes)])
    assert scale_of(tensor) == pytest.approx(finite.double().square().mean().sqrt().item(), rel=1e-3, abs=0)


def test_a_fill_value_does_not_set_the_scale():
    assert scale_of(torch.tensor([2.0, -2.0, -1e9, -1e9])) == pytest.approx(2)
    assert scale_of(torch.tensor([3e4, 3e4, 3e4])) == pytest.approx(3e4)


def test_a_subnormal_may_be_one_step_off():
    want = torch.tensor([2e-7, 3e-7]).half()
    bounds = Tolerance().bounds(torch.float16, scale_of(want))
    assert worst_error(want + 2**-24, want, bounds) <= 1 < worst_error(want * 0, want, bounds)


def test_comparing_makes_no_large_tensor():
    want = torch.randn(2000, 3000).half()
    got = want.T.contiguous().T + 1
    largest = 0

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            nonlocal largest
            result = func(*args, **(kwargs or {}))
            if isinstance(result, torch.Tensor) and not result._is_view() and not func.is_view:
                largest = max(largest, result.numel())
            return result

    with Watch():
        fault = value_fault("output", got, want, Tolerance().bounds(want.dtype, scale_of(want)))
    assert fault.details["mismatch"]["count"] == want.numel()
    assert 0 < largest <= 1 << 16


def spoiled(want, index):
    got = want.clone()
    got[index] += 1
    return got


WANT = torch.randn(300, 300, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize(
    ("got", "want", "pattern"),
    [
        (spoiled(WANT, 7), WANT, "only row 7 is wrong"),
        (spoiled(WANT, (..., -1)), WANT, "only column 299, the last, is wrong"),
        (spoiled(WANT, (..., slice(256, None))), WANT, "only the tail is wrong: the last 44 columns"),
        (spoiled(WANT, slice(32, 64)), WANT, "only the rows from 32 to 63 are wrong"),
        (spoiled(WANT.view(3, 100, 300), 1), WANT.view(3, 100, 300), "only index 1 of dimension 0 is wrong"),
        (
            spoiled(WANT.flatten(), slice(89_600, None)),
            WANT.flatten(),
            "only the tail is wrong: from element 89,600 on",
        ),
        (WANT.T, WANT, "it is the transpose of the reference"),
        (WANT * -0.5, WANT, "it is -0.5 times the reference"),
        (WANT * 0.998, WANT, "it is 0.998 times the reference"),
        (WANT.bfloat16().float(), WANT, "the error looks like bf16 arithmetic"),
        (WANT.half().float(), WANT, "the error looks like fp16 arithmetic"),
        (spoiled(WANT, ([1, 200], [250, 3])), WANT, None),
        (WANT.flip(0), WANT, None),
    ],
    ids=range(13),
)
def test_patterns(got, want, pattern):
    assert value_fault("output", got, want, BOUNDS).details["mismatch"]["pattern"] == pattern


@given(st.integers(0, 299), st.integers(0, 299))
def test_the_worst_element_is_found_in_any_piece(row, column):
    got = spoiled(WANT, (5, 5))
    got[row, column] = 1e6
    mismatch = value_fault("output", got, WANT, BOUNDS).details["mismatch"]
    assert (mismatch["index"], mismatch["got"]) == ((row, column), 1e6)
    assert mismatch["count"] == len({(5, 5), (row, column)})


def test_structure_is_compared_before_values():
    def fault(got, want):
        found = structure_fault(Outputs.capture(got).leaves(), Outputs.capture(want).leaves())
        return found and found.message

    x = torch.zeros(2)
    assert fault([x, {"a": 1}], (x, {"a": 1})) is None
    assert fault((x,), x) == "returned ([0] float32[2]), expected float32[2]"
    assert fault((x, x.half()), (x, x)) == "output[1] is float16[2], expected float32[2]"
    assert fault(True, 1) == "output is True, expected 1"
