"""Taking what is done out of a draft, and leaving each machine as the start finds it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError
from hybrid_sched.planning.replanning.earlier import Earlier, Last
from hybrid_sched.planning.replanning.progress import State
from hybrid_sched.planning.tables.draft import Draft, StageDraft
from hybrid_sched.planning.tables.pins import allowed_machines
from hybrid_sched.planning.time.intervals import after, outside
from hybrid_sched.shop.timing import NONE


class Running(NamedTuple):
    machine: int
    booked: float  # its time in the order book


_PROGRESS = 0.25
"""An order book's time that has fallen by this share of the work done since is what is left. One
that has fallen by less is the whole time, for a smaller quantity or at a higher speed."""


@dataclass(frozen=True)
class CarryOver:
    """Sets each machine and operation to its state at the start.

    Attributes:
        stated: What the order book says of each operation: [stages, jobs].
        states: What holds for each, which `apply` may still change.
        slack: A second in the solver's unit, which is how exact the earlier plan's dates are.
    """

    draft: Draft
    earlier: Earlier
    stated: Integers
    states: Integers
    slack: float

    def apply(self) -> dict[tuple[int, int], Running]:
        """Change the draft. Returns the operations that are running, by stage and job."""
        running = {}
        for number, stage in enumerate(self.draft.stages):
            jobs = self._running(number)
            for at, machine in enumerate(stage.machines):
                if at in jobs:
                    running[number, jobs[at]] = Running(at, stage.time(jobs[at], at))
                    self._keep_what_is_left(number, jobs[at], at)
                    machine.set_up_for, stage.pins[jobs[at]] = "", (at, None)  # its setup is over
                else:
                    machine.set_up_at, family = self._last(number, at)
                    machine.set_up_for = family or machine.set_up_for
                    self._finish_setup(number, at)
                    machine.busy_until = max(machine.busy_until, machine.set_up_at)
            self._wait_out(number)
            over = self.states[number] >= State.DONE
            stage.times[over] = np.nan
            stage.pins = {job: pin for job, pin in stage.pins.items() if not over[job]}
        return running

    def _running(self, number: int) -> dict[int, int]:
        """Each machine's job. What the order book states comes before what the plan expected."""
        stage, taken = self.draft.stages[number], dict[int, int]()
        working, expected = (stage.times > 0).any(axis=1), self.stated[number] != State.RUNNING
        jobs = np.flatnonzero((self.states[number] == State.RUNNING) & working).tolist()
        starts = np.nan_to_num(self.earlier.start[number], nan=math.inf)
        for job in sorted(
            jobs, key=lambda job: (expected[job], job not in stage.pins, starts[job])
        ):
            choice, planned = allowed_machines(stage, job), int(self.earlier.machine[number, job])
            if job in stage.pins or planned in choice:
                choice = [stage.pins[job][0] if job in stage.pins else planned]
            free = [machine for machine in choice if machine not in taken]
            if len(choice) == len(free) == 1 or (free and _alike(stage)):
                taken[free[0]] = job
            elif planned != NONE and (expected[job] or job not in stage.pins):
                self.states[number, job] = State.WAITING
            else:
                raise InputError(
                    f"The status of job {self.draft.jobs[job]!r} has it running at "
                    f"{stage.name or 'its stage'!r}, but "
                    f"{'not on which machine' if free else 'no machine is left for it'}. Give that "
                    "in a column named machine, or read its status as status.VALUE=waiting."
                )
        return taken

    def _keep_what_is_left(self, number: int, job: int, at: int) -> None:
        """Of a running operation's time. A machine that is said to be busy is busy with it."""
        stage, earlier = self.draft.stages[number], self.earlier
        machine, left = stage.machines[at], stage.time(job, at)
        start, end = earlier.start[number, job], earlier.end[number, job]
        if start < 0 < end and earlier.machine[number, job] == at:
            done, planned = outside(machine.down, start, 0), outside(machine.down, 0, end)
            if not earlier.booked[number, job] - left > _PROGRESS * done + self.slack:
                # The two differ where the machine's hours or stops have changed since.
                left = min(left, max(left - done, planned, self.slack))
        left, machine.busy_until = max(left, outside(machine.down, 0, machine.busy_until)), 0
        stage.times[job, at % stage.times.shape[1]] = left

    def _last(self, number: int, at: int) -> Last:
        """The last thing that a machine ran, of all that is done; or when the plan's work began."""
        draft, earlier = self.draft, self.earlier
        known = [earlier.last[number, at]] if (number, at) in earlier.last else []
        ran = (earlier.machine[number] == at) & (earlier.end[number] > earlier.start[number])
        jobs = np.flatnonzero(ran & (self.states[number] == State.DONE))
        if len(jobs) and draft.family is not None:
            job = jobs[earlier.start[number, jobs].argmax()]
            known.insert(
                0, Last(min(earlier.end[number, job], 0), draft.families[draft.family[job]])
            )
        return max(
            known, key=lambda last: last.end, default=Last(np.nanmin(earlier.start, initial=0), "")
        )

    def _finish_setup(self, number: int, at: int) -> None:
        """A machine that has begun to set up for its next job is busy with the rest of that."""
        draft, stage, starts = self.draft, self.draft.stages[number], self.earlier.start[number]
        machine, ahead = stage.machines[at], self.states[number] < State.DONE
        jobs = np.flatnonzero((self.earlier.machine[number] == at) & ahead)
        before = draft.family_number(machine.set_up_for)
        if stage.setup is None or draft.family is None or before is None or not len(jobs):
            return
        job = jobs[starts[jobs].argmin()]
        table, family = stage.setup[at] if stage.setup.ndim == 3 else stage.setup, draft.family[job]
        needed, own = table[before, family], table[family, family]
        idle = outside(machine.down, machine.set_up_at, 0)
        left = max(outside(machine.down, 0, starts[job]), needed - idle)
        if starts[job] >= 0 and own <= left < needed - self.slack:
            machine.set_up_for = draft.families[family]
            machine.set_up_at = after(machine.down, 0, left - own) if left > own else 0

    def _wait_out(self, number: int) -> None:
        """The wait after a finished operation goes on. If the plan did not expect it, from now."""
        draft, wait = self.draft, self.draft.stages[number].wait
        if wait is None:
            return
        done = (self.states[number] == State.DONE) & draft.stages[number].visits
        later = draft.visits[number + 1 :]
        done &= ~(later & (self.states[number + 1 :] != State.WAITING)).any(axis=0)
        ends = np.fmin(self.earlier.end[number], 0)
        release = 0 if draft.release is None else draft.release
        draft.release = np.maximum(release, np.where(done, ends + wait, 0))


def _alike(stage: StageDraft) -> bool:
    """Whether it makes no difference which of its machines a job is said to be on."""
    return stage.times.shape[1] == 1 and stage.unnamed
