"""The rounds of one case."""

from __future__ import annotations

import enum
import math
import random
import time
from collections.abc import Callable, Sequence

from wafer_harness.channel import Message
from wafer_harness.devices.device import Timing
from wafer_harness.errors import Fault
from wafer_harness.job import Case, Job
from wafer_harness.judge import fairness
from wafer_harness.judge.blame import BASELINE, KERNEL, ORACLE
from wafer_harness.judge.crew import Crew, Sharing
from wafer_harness.judge.samples import Samples
from wafer_harness.judge.stopping import Goal

_CHECK_ROUNDS = 6
# Warming up makes calls that nobody checks. So that a kernel which skips every n-th call cannot hide among
# them, the first case to be timed starts with this many checked calls in a row.
_CHECK_ROUNDS_BEFORE_TIMING = 20
# The fewest that include new buffers and refilled ones, and a small seed and a large one.
_MIN_CHECK_ROUNDS = 3
_CHECK_SECONDS = 2.0
# A GPU needs this long under load to reach its working clocks.
_GPU_WARM_SECONDS = 0.2
# A process that has just been woken finds cold caches and sleeping vector units, which made a 29 µs matrix
# product take 120 µs. On a CPU, short calls therefore follow this much rehearsal.
_REHEARSAL_SECONDS = 0.0007
_REHEARSE_BELOW_SECONDS = 0.05
# An audit rests on a race, which a stall of the host could decide the wrong way once.
_AUDITS = 2
# The share of the baseline's calls that must wait for the device before the device is blamed.
_WAITING_SHARE = 0.25
# With one context, the rounds of a block and the host memory that they may wait in.
_BLOCK_ROUNDS = 10
_BLOCK_BYTES = 1 << 30

_random = random.SystemRandom()


class Purpose(enum.Enum):
    CHECK = enum.auto()
    WARM = enum.auto()
    AUDIT = enum.auto()
    TIME = enum.auto()


def fits_device(case: Case, crew: Crew) -> bool:
    return case.only_on in (None, "gpu" if crew.on_gpu else "cpu")


class Trial:
    """Every round draws unseen inputs, gives each side its own copy, and checks what the kernel returned."""

    def __init__(self, job: Job, index: int, crew: Crew, progress: Callable[[str], None]) -> None:
        self.case = job.problem.cases[index]
        self.status = "skipped"
        self.fault: Fault | None = None
        self.samples: Samples | None = None
        self.work: Message | None = None
        self.rounds = 0
        self.settled_rounds = 0
        self.tolerance_used: float | None = None
        self.weaknesses: list[str] = []
        self.own_check = False
        self.strict = False
        self.kept_waiting = False
        self.baseline_fault: Fault | None = None
        self.narrow_floats = False
        self._job = job
        self.index = index
        self._crew = crew
        self._progress = progress
        self._room = 0
        self._round_seconds = math.inf
        self._next_number = 0
        self._orders: list[list[str]] = []
        self._sharing = crew.sharing
        self._reported_at = 0.0

    def check(self) -> None:
        """Plays a few untimed rounds of the kernel alone."""
        self._begin("checking")
        found = self._crew.ask(ORACLE, "examine", case=self.index)
        self._room, self.weaknesses, self.own_check = found["room"], found["weaknesses"], found["own_check"]
        self.narrow_floats = found["narrow_floats"]

        deadline = math.inf
        timed = (case for case in self._job.problem.cases if case.timed and fits_device(case, self._crew))
        first_timed = self.case is next(timed, None)
        wanted = self._job.rounds or (_CHECK_ROUNDS_BEFORE_TIMING if first_timed else _CHECK_ROUNDS)
        while self.rounds < wanted:
            before = time.monotonic()
            self._play([Purpose.CHECK] * min(self._block_size(), wanted - self.rounds), [KERNEL])
            self._round_seconds = min(self._round_seconds, time.monotonic() - before)
            deadline = min(deadline, time.monotonic() + _CHECK_SECONDS)  # the first round may have compiled
            if not self._job.rounds and time.monotonic() > deadline:
                wanted = _MIN_CHECK_ROUNDS

    def time(self, goal: Goal) -> None:
        """Plays rounds of both sides until the interval is tight enough. A second call goes on from there."""
        crew = self._crew
        # Times taken under another way of sharing the device do not mix with these.
        samples = self.samples if self.samples and self._sharing is crew.sharing else Samples(crew.on_gpu)
        if goal.is_reached_by(samples):
            return
        self._sharing = crew.sharing
        self._begin("timing")
        crew.pin_to_one_core()
        self._warm_up()
        if crew.interpreted:
            return

        # A process that has just started must warm up again.
        lead_in = [Purpose.WARM] if crew.sharing is Sharing.ONE_CONTEXT else []
        started = time.monotonic() - samples.seconds
        while not goal.is_reached_by(samples):
            for _ in range(2):  # once in each order
                played = self._play(lead_in + [Purpose.TIME] * self._block_size(), self._next_order())
                for pair in played[len(lead_in) :]:
                    samples.add(pair[KERNEL], pair[BASELINE])
            samples.seconds = time.monotonic() - started
            self._report(f"timing, {len(samples.kernel)} pairs")

        fairness.check_timings(samples.kernel)
        try:
            fairness.check_timings(samples.baseline)
        except Fault as fault:
            raise crew.blame.for_fault(BASELINE, fault) from None
        # Waiting for a turn on a shared GPU looks the same, but befalls both sides.
        self.kept_waiting = fairness.understated_share(samples.baseline) > _WAITING_SHARE
        if not self.kept_waiting and fairness.understated_share(samples.kernel) > 0.5:
            raise Fault("unfair", "reported times far below what the host's clock saw")
        self.samples = samples

    def _begin(self, activity: str) -> None:
        self._crew.call_timeout = self.case.timeout
        self._reported_at = 0.0
        self._report(activity)

    def _report(self, activity: str) -> None:
        if time.monotonic() - self._reported_at > 0.25:
            self._reported_at = time.monotonic()
            self._progress(f"{self.case.name} ({self.index + 1} of {len(self._job.problem.cases)}): {activity}")

    def _warm_up(self) -> None:
        sharing = self._crew.sharing
        if sharing is not Sharing.ONE_CONTEXT:  # there every block has its own
            self._play([Purpose.WARM], self._crew.sides)
        if sharing is not Sharing.TOGETHER:
            self.strict = True  # an audit would need room for a second copy of the inputs
        elif self._crew.on_gpu:
            for _ in range(_AUDITS):
                self._play([Purpose.AUDIT], self._crew.sides)

    def _block_size(self) -> int:
        if self._crew.sharing is not Sharing.ONE_CONTEXT:
            return 1
        return max(1, min(_BLOCK_ROUNDS, _BLOCK_BYTES // max(self._room, 1)))

    def _next_order(self) -> list[str]:
        """Random, but each side goes first once in every two rounds."""
        if not self._orders:
            self._orders = _random.sample([[KERNEL, BASELINE], [BASELINE, KERNEL]], 2)
        return self._orders.pop()

    def _play(self, purposes: Sequence[Purpose], sides: list[str]) -> list[dict[str, Timing]]:
        """Plays a block of rounds: all draws, then each side's calls, then all checks. Returns their timings."""
        crew = self._crew
        numbers = range(self._next_number, self._next_number + len(purposes))
        self._next_number = numbers.stop
        crew.prepare(len(purposes), self._room)
        for slot, number in enumerate(numbers):
            crew.ask(ORACLE, "draw", case=self.index, number=number, slot=slot, sides=sides)

        timings: list[dict[str, Timing]] = [{} for _ in purposes]
        number = numbers[0]
        try:
            for side in sides:
                for slot, number in enumerate(numbers):
                    timings[slot][side] = self._call(side, slot, number, purposes[slot])
            for slot, number in enumerate(numbers):  # noqa: B007
                self._check(sides, slot, purposes[slot])
        except Fault as fault:
            fault.details.update(round=number, refilled=self._refills(number), timed=purposes[0] is not Purpose.CHECK)
            raise
        return timings

    def _refills(self, number: int) -> bool:
        """Two rounds in three reuse the last one's buffers, out of step with the order of the sides."""
        return number % 3 != 0 and self._crew.sharing is Sharing.TOGETHER

    def _call(self, side: str, slot: int, number: int, purpose: Purpose) -> Timing:
        crew = self._crew
        if purpose is Purpose.AUDIT:
            return crew.ask(side, "audit", slot=slot)
        rehearses = not crew.on_gpu and self._round_seconds < _REHEARSE_BELOW_SECONDS
        if purpose is Purpose.WARM:
            seconds = _GPU_WARM_SECONDS if crew.on_gpu else 0
            crew.ask(side, "warm_up", slot=slot, seconds=seconds, keep=rehearses, core=crew.timing_core)
        asked_ns = time.monotonic_ns()
        timing = crew.ask(
            side,
            "call",
            slot=slot,
            refill=self._refills(number),
            timed=purpose is not Purpose.CHECK,
            strict=self.strict,
            rehearsal_seconds=_REHEARSAL_SECONDS if rehearses and purpose is not Purpose.CHECK else 0,
        )
        if purpose is not Purpose.CHECK:
            try:
                fairness.check_clock(timing, asked_ns, time.monotonic_ns())
            except Fault as fault:
                raise crew.blame.for_fault(side, fault) from None
        return timing

    def _check(self, sides: list[str], slot: int, purpose: Purpose) -> None:
        checks_baseline = self._job.against and not self.baseline_fault
        for side in [KERNEL, BASELINE] if BASELINE in sides and checks_baseline else [KERNEL]:
            try:
                notes = self._crew.ask(ORACLE, "check", case=self.index, slot=slot, side=side)
            except Fault as fault:
                if purpose is Purpose.AUDIT:
                    self.strict = True
                elif side == BASELINE:
                    self.baseline_fault = fault
                else:
                    raise
            else:
                if side == KERNEL:
                    self._note(notes)

    def _note(self, notes: Message) -> None:
        self.rounds += 1
        self.settled_rounds += bool(notes.get("settled"))
        if "tolerance_used" in notes:
            self.tolerance_used = max(self.tolerance_used or 0.0, notes["tolerance_used"])
        self.weaknesses += [text for text in notes.get("weaknesses", ()) if text not in self.weaknesses]
