"""Decides whether the outputs of one case are right, and whether the case can tell."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch

from wafer_harness.check.compare import count_below, identical, non_finite_agree, scaled_error, worst_error
from wafer_harness.check.diagnose import structure_fault, value_fault
from wafer_harness.check.settle import ALLOWANCE, LARGEST_ROUNDING_ERROR, Settler
from wafer_harness.check.tolerance import Bounds, Tolerance, as_real, is_inexact, scale_of
from wafer_harness.errors import Fault, Refusal
from wafer_harness.tensors.inputs import Inputs
from wafer_harness.tensors.outputs import Outputs
from wafer_harness.workers.reference import Reference

# Of normally distributed values, the tolerance of bf16 hides 2% and that of FP8 e5m2 24%.
_UNSEEN_SHARE = 0.3
_UNSEEN_COUNT = 16


class Checker:
    """The problem's own check decides where there is one, unless the user has given a tolerance."""

    def __init__(self, reference: Reference, tolerance: Tolerance) -> None:
        self._reference = reference
        self._tolerance = tolerance
        self._settler = Settler(reference, tolerance)
        self.uses_own_check = reference.has_own_check and tolerance == Tolerance()

    def check(self, inputs: Inputs, got: Outputs) -> dict[str, object]:
        """Raises a Fault for a wrong output. Otherwise returns what there is to say of a right one."""
        if self.uses_own_check:
            complaint = self._reference.own_check(inputs, got)
            if complaint is not None:
                raise self._explain(complaint, inputs, got)
            return {}

        expected = self._reference.expected(inputs)
        found, want = got.leaves(), expected.leaves()
        if fault := structure_fault(found, want):
            raise fault
        notes: dict[str, Any] = {"tolerance_used": 0.0}
        for path, a, b, bounds, error in self._differences(found, want):
            if error <= 1:
                notes["tolerance_used"] = max(notes["tolerance_used"], error)
                continue
            if self._shares_tf32(path, a, b, inputs):
                notes["settled"] = True
                continue
            ruling = None if self._tolerance.is_explicit else self._settler.rule(path, a, expected, inputs)
            if not ruling or not ruling.accepted:
                raise value_fault(path, a, b, bounds)
            notes["settled"] = True
            if ruling.only_noise:
                notes["weaknesses"] = ["the reference's output is only rounding noise"]
        return notes

    def examine(self) -> dict[str, object]:
        """Tries the reference on two inputs, before any kernel runs. Returns its sizes and weaknesses."""
        inputs = self._reference.spare_inputs(0)
        first = self._reference.expected(inputs, as_written=self.uses_own_check)
        room = max(inputs.room(), first.room())
        types = {view.dtype for view in inputs.layout.views} | {tensor.dtype for tensor in first.tensors}
        narrow = any(each.is_floating_point and each.itemsize <= 2 and each != torch.float16 for each in types)
        if first.build() is None:
            raise Refusal.reference("the reference returns None", "Return its output, even if it works in place.")
        if self.uses_own_check and (complaint := self._reference.own_check(inputs, first, strict=True)) is not None:
            raise Refusal.reference(f"the problem's own check rejects the reference's output: {complaint}")

        weaknesses: list[str] = []
        zeros_pass = self._zeros_pass(inputs, first)
        if not zeros_pass and not self.uses_own_check:
            weaknesses += self._unseen_values(first)
        inputs = self._reference.spare_inputs(1)
        if zeros_pass and self._zeros_pass(inputs, self._reference.expected(inputs)):
            weaknesses.append("a kernel that returns zeros would pass")
        # A small output, such as one boolean, may well repeat by chance.
        elif self._passes(inputs, first) and all(
            self._passes(self._reference.spare_inputs(n), first) for n in range(2, 8)
        ):
            weaknesses.append("the expected output hardly changes with the seed, so a stored answer would pass")
        return {"room": room, "weaknesses": weaknesses, "own_check": self.uses_own_check, "narrow_floats": narrow}

    def _differences(
        self, found: dict[str, Any], want: dict[str, Any]
    ) -> Iterator[tuple[str, torch.Tensor, torch.Tensor, Bounds, float]]:
        """Each pair of tensors that is not identical, with its bounds and its largest error."""
        for path, expected in want.items():
            if not isinstance(expected, torch.Tensor):
                continue
            a, b = as_real(found[path]), as_real(expected)
            if not identical(a, b):
                bounds = self._tolerance.bounds(b.dtype, scale_of(b)) if is_inexact(b.dtype) else Bounds(0, 0)
                yield path, a, b, bounds, worst_error(a, b, bounds)

    def _shares_tf32(self, path: str, got: torch.Tensor, want: torch.Tensor, inputs: Inputs) -> bool:
        """Whether the error is like the reference's own with PyTorch's defaults, under which cuDNN uses TF32.

        A kernel that keeps the reference's convolution has that error, and is timed against a reference that has it.
        """
        if not (self._reference.may_use_tf32 and is_inexact(want.dtype) and non_finite_agree(got, want)):
            return False
        usual = self._reference.expected(inputs, as_written=True).leaves().get(path)
        if not isinstance(usual, torch.Tensor) or (usual := as_real(usual)).shape != want.shape:
            return False
        scale = scale_of(want)
        if worst_error(got, usual, self._tolerance.bounds(want.dtype, scale)) <= 1:
            return True
        own, found = scaled_error(usual, want, scale), scaled_error(got, want, scale)
        is_rounding = own[0] <= LARGEST_ROUNDING_ERROR and not self._tolerance.is_explicit
        return is_rounding and all(error <= ALLOWANCE * limit for error, limit in zip(found, own, strict=True))

    def _matches(self, got: Outputs, expected: Outputs) -> bool:
        found, want = got.leaves(), expected.leaves()
        return not structure_fault(found, want) and all(error <= 1 for *_, error in self._differences(found, want))

    def _passes(self, inputs: Inputs, got: Outputs) -> bool:
        if self.uses_own_check:
            return self._reference.own_check(inputs, got) is None
        return self._matches(got, self._reference.expected(inputs))

    def _zeros_pass(self, inputs: Inputs, expected: Outputs) -> bool:
        if not expected.tensors:
            return False
        if self.uses_own_check:
            return self._passes(inputs, expected.map(torch.zeros_like))
        return self._matches(expected.map(lambda tensor: tensor.new_zeros(()).expand(tensor.shape)), expected)

    def _unseen_values(self, expected: Outputs) -> Iterator[str]:
        """A few huge values raise the scale, and with it the tolerance, above much of the rest."""
        for path, leaf in expected.leaves().items():
            if isinstance(leaf, torch.Tensor) and is_inexact((values := as_real(leaf)).dtype):
                atol = self._tolerance.bounds(values.dtype, scale_of(values)).atol
                if count_below(values, atol) > max(_UNSEEN_SHARE * values.numel(), _UNSEEN_COUNT):
                    yield f"many values of {path} are below the tolerance, so zeros there would pass; see --atol"

    def _explain(self, complaint: str, inputs: Inputs, got: Outputs) -> Fault:
        """The complaint of the problem's own check, with our account of the difference where we see one."""
        found, want = got.leaves(), self._reference.expected(inputs).leaves()
        for path, leaf in found.items():
            # Such checks ignore the type, and some references return float64 for a float32 task.
            if isinstance(leaf, torch.Tensor) and isinstance(want.get(path), torch.Tensor) and is_inexact(leaf.dtype):
                want[path] = want[path].to(leaf.dtype)
        fault = structure_fault(found, want)
        if not fault:
            differences = [each for each in self._differences(found, want) if each[-1] > 0]
            if not differences:
                return Fault("mismatch", "the problem's own check failed", check=complaint)
            path, a, b, bounds, error = max(differences, key=lambda difference: difference[-1])
            # A check may be stricter than our tolerance. Then every difference counts.
            fault = value_fault(path, a, b, bounds if error > 1 else Bounds(0, 0))
            # The problem has set its tolerance, and the user cannot argue with it.
            if "--precision" in str(fault.details["hint"]):
                fault.details["hint"] = None
            if error <= 1:
                fault.details["hint"] = (
                    "This is within Wafer's own tolerance, which --precision fp32 uses in place of the problem's check."
                )
        fault.details["check"] = complaint
        return fault
