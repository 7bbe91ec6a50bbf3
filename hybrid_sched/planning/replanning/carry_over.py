"""Taking what is done out of a draft, and leaving each machine as the start finds it."""

import math
from dataclasses import dataclass

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError
from hybrid_sched.planning.replanning.previous import Earlier
from hybrid_sched.planning.replanning.progress import State
from hybrid_sched.planning.tables.draft import Draft, StageDraft
from hybrid_sched.planning.tables.pins import allowed_machines
from hybrid_sched.planning.time.intervals import outside
from hybrid_sched.shop.timing import NONE

Running = dict[tuple[int, int], int]
"""The machine of each operation that is running, by stage and job."""


@dataclass(frozen=True)
class CarryOver:
    """Attributes:
    states: Each operation's, once they are settled: [stages, jobs].
    slack: A second in the solver's unit, which is how exact the earlier plan's dates are.
    """

    draft: Draft
    earlier: Earlier
    states: Integers
    slack: float

    def apply(self) -> Running:
        """Change the draft. An operation that is running keeps only the time that it has left."""
        running: Running = {}
        for number, stage in enumerate(self.draft.stages):
            self._finish_setups(number)
            self._wait_out(number)
            for machine, job in self._running(number).items():
                running[number, job] = machine
                self._keep_what_is_left(number, job, machine)
                stage.machines[machine].set_up_for = ""  # its setup is over
                stage.pins[job] = machine, None
            over = self.states[number] >= State.DONE
            stage.times[over] = np.nan
            stage.pins = {job: pin for job, pin in stage.pins.items() if not over[job]}
        return running

    def _running(self, number: int) -> dict[int, int]:
        """Each machine's job. Those whose machine the order book gives come first."""
        stage, taken = self.draft.stages[number], dict[int, int]()
        working = (stage.times > 0).any(axis=1)
        jobs = np.flatnonzero((self.states[number] == State.RUNNING) & working).tolist()
        # Of two on one machine, the later in the earlier plan has to wait for the other.
        starts = np.nan_to_num(self.earlier.start[number], nan=math.inf)
        jobs.sort(key=lambda job: (job not in stage.pins, starts[job]))
        for job in jobs:
            choice, planned = allowed_machines(stage, job), int(self.earlier.machine[number, job])
            if job in stage.pins or planned in choice:
                choice = [stage.pins[job][0] if job in stage.pins else planned]
            free = [machine for machine in choice if machine not in taken]
            if planned != NONE and job not in stage.pins and not free:
                self.states[number, job] = State.WAITING
            elif len(choice) == len(free) == 1 or (free and _alike(stage)):
                taken[free[0]] = job
            else:
                raise InputError(
                    f"The status of job {self.draft.jobs[job]!r} has it running at "
                    f"{stage.name or 'its stage'!r}, but "
                    f"{'not on which machine' if free else 'no machine is left for it'}. Give that "
                    "in a column named machine, or read its status as status.VALUE=waiting."
                )
        return taken

    def _keep_what_is_left(self, number: int, job: int, machine: int) -> None:
        """The order book has its whole time; or, if that is less than was planned, what is left."""
        stage, start = self.draft.stages[number], self.earlier.start[number, job]
        end, down = self.earlier.end[number, job], stage.machines[machine].down
        if start < 0 < end and self.earlier.machine[number, job] == machine:
            time, done = stage.time(job, machine), outside(down, start, 0)
            if time >= outside(down, start, end) - 2 * self.slack:
                stage.times[job, machine % stage.times.shape[1]] = max(time - done, self.slack)

    def _finish_setups(self, number: int) -> None:
        """A machine whose next setup has begun is busy with it until that job was to start."""
        draft, stage = self.draft, self.draft.stages[number]
        if stage.setup is None or draft.family is None:
            return
        planned, starts = self.earlier.machine[number], self.earlier.start[number]
        for at, machine in enumerate(stage.machines):
            jobs = np.flatnonzero((planned == at) & (self.states[number] < State.DONE))
            before = draft.family_number(machine.set_up_for)
            if before is None or not len(jobs) or starts[job := jobs[starts[jobs].argmin()]] < 0:
                continue
            table = stage.setup[at] if stage.setup.ndim == 3 else stage.setup
            family, own = draft.family[job], table[draft.family[job], draft.family[job]]
            left = outside(machine.down, 0, starts[job])
            if own <= left < table[before, family] - self.slack:
                machine.set_up_for = draft.families[family]
                machine.busy_until = max(machine.busy_until, starts[job] - own)

    def _wait_out(self, number: int) -> None:
        """The wait after a finished operation goes on. If the plan did not expect it, from now."""
        draft, wait = self.draft, self.draft.stages[number].wait
        if wait is None:
            return
        done = (self.states[number] == State.DONE) & draft.stages[number].visits
        later = np.array([stage.visits for stage in draft.stages])[number + 1 :]
        done &= ~(later & (self.states[number + 1 :] != State.WAITING)).any(axis=0)
        ends = np.fmin(self.earlier.end[number], 0)
        release = 0 if draft.release is None else draft.release
        draft.release = np.maximum(release, np.where(done, ends + wait, 0))


def _alike(stage: StageDraft) -> bool:
    """Whether it makes no difference which of its machines a job is said to be on."""
    return stage.times.shape[1] == 1 and stage.names == list(range(len(stage.machines)))
