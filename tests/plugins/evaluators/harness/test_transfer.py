"""Tensors and messages on their way between processes."""

import os

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from wafer_harness import channel
from wafer_harness.devices.cpu import Cpu
from wafer_harness.tensors import mailbox
from wafer_harness.tensors.inputs import Inputs
from wafer_harness.tensors.outputs import Outputs

DEVICE = Cpu()
SENDER = mailbox.Mailbox(fd := mailbox.create(), DEVICE)
RECEIVER = mailbox.Mailbox(fd, DEVICE)
DTYPES = [torch.bool, torch.int8, torch.int64, torch.bfloat16, torch.float32, torch.complex64, torch.float8_e5m2]


@st.composite
def tensors(draw):
    shape = draw(st.lists(st.integers(0, 4), max_size=3))
    tensor = (torch.arange(torch.Size(shape).numel()) % 7).view(shape).to(draw(st.sampled_from(DTYPES)))
    views = [lambda t: t, lambda t: t.expand(2, *t.shape), lambda t: t.transpose(0, -1), lambda t: t.conj()]
    return draw(st.sampled_from(views + [lambda t: t[1::2]] * bool(shape)))(tensor)


scalars = st.one_of(st.none(), st.booleans(), st.integers(), st.text(max_size=3))
trees = st.recursive(
    st.one_of(tensors(), scalars),
    lambda inner: st.lists(inner, max_size=3).map(tuple) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=6,
)


def plain(tree, strides):
    if isinstance(tree, torch.Tensor):
        return tree.dtype, tree.shape, tree.resolve_conj().tolist(), strides and tree.stride()
    if isinstance(tree, dict):
        return {key: plain(item, strides) for key, item in tree.items()}
    return tuple(plain(item, strides) for item in tree) if isinstance(tree, tuple) else tree


def carried(data):
    Inputs.capture(data).send(SENDER)
    return Inputs.receive(RECEIVER).clone(DEVICE)


@given(trees)
def test_inputs_arrive_with_their_strides(tree):
    assert plain(carried(tree).build(), strides=True) == plain(tree, strides=True)


@given(trees)
def test_outputs_arrive_with_their_values(tree):
    Outputs.capture(tree).send(SENDER)
    assert plain(Outputs.receive(RECEIVER).build(), strides=False) == plain(tree, strides=False)


def test_aliases_stay_aliases_and_modules_come_along():
    x = torch.zeros(4, 4)
    whole, row, again, layer = carried((x, x[2], x, torch.nn.Linear(4, 2))).build()
    row += 1
    assert whole is again
    assert (whole.sum().item(), x.sum().item()) == (4, 0)
    assert type(layer.weight) is torch.nn.Parameter


def test_a_refill_keeps_the_tensor_and_changes_all_else():
    live = carried((torch.zeros(3), "old"))
    before, _ = live.build()
    version = before._version
    assert live.can_take(new := carried((torch.ones(3), "new")))
    live.refill(new, DEVICE)
    after, word = live.build()
    assert (after is before, after.tolist(), word, after._version > version) == (True, [1, 1, 1], "new", True)
    after.resize_(99)
    assert not live.can_take(new)


@given(st.lists(st.dictionaries(st.text(), scalars, max_size=3), max_size=4), st.integers(1, 9))
def test_messages_survive_any_cuts(messages, step):
    source, sink = os.pipe()
    for message in messages:
        channel.send(sink, message)
    os.write(sink, b".")
    data = os.read(source, 1 << 16)[:-1]
    reader, received = channel.Reader(source), []
    for start in range(0, len(data), step):
        os.write(sink, data[start : start + step])
        reader.fill()
        received += iter(reader.take, None)
    os.close(source)
    os.close(sink)
    assert received == messages


def test_a_mailbox_cannot_be_shrunk_under_its_reader():
    Outputs.capture(torch.zeros(9)).send(SENDER)
    with pytest.raises(PermissionError):
        os.ftruncate(fd, 0)
