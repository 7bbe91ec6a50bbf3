"""A general shop as plain lists, its rules a minute at a time, and all its schedules.

Nothing here comes from the package but the constructors.
"""

import random
from itertools import permutations, product
from math import inf, isnan, nan

import hybrid_sched as hs

LONGEST = 400
"""No schedule of these shops takes this long, unless a machine is down for good."""


def random_spec(seed, operations=6):
    """The arguments of a small shop. Each feature is in some, and setups ignore any triangle."""
    dice = random.Random(seed)
    count = dice.choice([1, 2, 2, 3])
    jobs, families = max(1, operations // count - dice.choice([0, 0, 1])), dice.randint(1, 3)
    named_families = dice.random() < 0.6
    size = families if named_families else jobs

    def maybe(make, chance=0.4):
        return make() if dice.random() < chance else None

    def numbers(many, top):
        return [dice.randint(0, top) for _ in range(many)]

    def table():
        return [[dice.choice([0, 1, 2, 9]) for _ in range(size)] for _ in range(size)]

    def intervals():
        begins = numbers(dice.randint(0, 3), 20)
        return [(begin, begin + dice.choice([0, 1, 2, 3, 5, 5, 8, inf])) for begin in begins]

    home = [dice.randrange(count) for _ in range(jobs)]  # the stage that a job cannot skip
    stages, pinned = [], []
    for number in range(count):
        machines = dice.choice([1, 2, 2, 3] if jobs < 5 else [1, 2])
        unrelated, times = dice.random() < 0.6, []
        for job in range(jobs):
            row = numbers(machines, 7) if unrelated else numbers(1, 7) * machines
            if unrelated and machines > 1 and dice.random() < 0.3:
                row[dice.randrange(machines)] = inf
            if home[job] != number and dice.random() < 0.2:
                row = [nan] * machines
            elif dice.random() < 0.12:
                start = maybe(lambda: dice.randint(0, 8 * (number + 1)), 0.6)  # noqa: B023
                pinned.append((job, number + 1, dice.randrange(machines), start))
            times.append(row if unrelated else row[0])
        stage = {"times": times, "machines": machines, "pause": dice.random() < 0.6}
        if dice.random() < 0.4:
            stage["wait"] = dice.choice([dice.randint(0, 4), numbers(jobs, 4)])
        if dice.random() < 0.5:
            stage["setup"] = dice.choice([table(), [table() for _ in range(machines)]])
            stage["set_up_for"] = [dice.choice([None, *range(size)]) for _ in range(machines)]
        if dice.random() < 0.4:
            stage["busy_until"] = numbers(machines, 9)
        if dice.random() < 0.4:
            stage["down"] = [intervals() for _ in range(machines)]
        stages.append(stage)
    return {
        "stages": stages,
        "due": maybe(lambda: [dice.choice([inf, -2, *numbers(6, 20)]) for _ in range(jobs)], 0.8),
        "release": maybe(lambda: numbers(jobs, 8)),
        "weight": maybe(lambda: numbers(jobs, 4)),
        "family": numbers(jobs, families - 1) if named_families else None,
        "pinned": pinned,
    }


def as_shop(spec, unit=1):
    """With every time multiplied by `unit`."""

    def scaled(value):
        if isinstance(value, list | tuple):
            return [scaled(each) for each in value]
        return None if value is None else value * unit

    timed = ("times", "wait", "setup", "busy_until", "down")
    stages = [
        hs.Stage(
            **{name: scaled(value) if name in timed else value for name, value in stage.items()}
        )
        for stage in spec["stages"]
    ]
    pins = [(*where, scaled(start)) for *where, start in spec["pinned"]]
    moments = scaled(spec["due"]), scaled(spec["release"])
    return hs.Shop(stages, *moments, spec["weight"], spec["family"], pins)


def time_of(stage, job, machine):
    row = stage["times"][job]
    return row[machine] if isinstance(row, list) else row


def _is_down(stage, machine, minute):
    return "down" in stage and any(a <= minute < b for a, b in stage["down"][machine])


def _after(stage, machine, minute, work):
    """The minute by which the machine has worked that long."""
    while work and minute < LONGEST:
        work -= not _is_down(stage, machine, minute)
        minute += 1
    return minute


def run_machine(spec, number, machine, sequence, ready, starts=None):
    """Each job's start and end, and the setup time; None if a rule is broken.

    Jobs start as early as they may, unless `starts` says when.
    """
    stage, times, spent = spec["stages"][number], {}, 0
    free = stage["busy_until"][machine] if "busy_until" in stage else 0
    family = stage["set_up_for"][machine] if "setup" in stage else None
    for job in sequence:
        work, setup = time_of(stage, job, machine), 0
        own = spec["family"][job] if spec["family"] else job
        pins = [(m, start) for j, s, m, start in spec["pinned"] if (j, s) == (job, number + 1)]
        if work == inf or any(m != machine for m, _ in pins):
            return None
        if work and family is not None:
            tables = stage["setup"]
            setup = (tables[machine] if isinstance(tables[0][0], list) else tables)[family][own]
        earliest = max(ready[job], _after(stage, machine, free, setup)) if work else ready[job]
        wanted = {start for _, start in pins if start is not None} | (
            {starts[job]} if starts else set()
        )
        for start in range(earliest, LONGEST):
            needed = range(start, start + (min(work, 1) if stage["pause"] else work))
            if wanted <= {start} and not any(_is_down(stage, machine, at) for at in needed):
                break
        else:
            return None
        times[job] = start, _after(stage, machine, start, work)
        if times[job][1] >= LONGEST:
            return None
        if work:
            free, spent, family = times[job][1], spent + setup, own if "setup" in stage else None
    return times, spent


def _visitors(stage):
    return [job for job in range(len(stage["times"])) if not isnan(time_of(stage, job, 0))]


def _advance(spec, number, state, sequences, starts=None):
    """The jobs' ready times, their ends and the setup time after a stage; None if it is broken."""
    ready, ends, spent = list(state[0]), list(state[1]), state[2]
    wait = spec["stages"][number].get("wait", 0)
    for machine, sequence in enumerate(sequences):
        if (found := run_machine(spec, number, machine, sequence, state[0], starts)) is None:
            return None
        spent += found[1]
        for job, (_, end) in found[0].items():
            ends[job], ready[job] = end, end + (wait[job] if isinstance(wait, list) else wait)
    return tuple(ready), tuple(ends), spent


def _first_state(spec):
    release = tuple(spec["release"] or [0] * len(spec["stages"][0]["times"]))
    return release, release, 0


def _scores(spec, state):
    ends, (release, *_) = state[1], _first_state(spec)
    weight, due = spec["weight"] or [1] * len(ends), spec["due"] or [inf] * len(ends)
    late = [max(end - date, 0) for end, date in zip(ends, due, strict=True)]
    return {
        "makespan": max(ends),
        "tardy_jobs": sum(w for w, by in zip(weight, late, strict=True) if by),
        "tardiness": sum(w * by for w, by in zip(weight, late, strict=True)),
        "flow_time": sum(w * (e - r) for w, e, r in zip(weight, ends, release, strict=True)),
        "max_tardiness": max(late),
        "setup_time": state[2],
    }


def all_scores(spec):
    """Those of every assignment in every order; none if the shop is impossible."""
    states = {_first_state(spec)}
    for number, stage in enumerate(spec["stages"]):
        jobs, machines, ways = _visitors(stage), range(stage["machines"]), []
        for places in product(machines, repeat=len(jobs)):
            groups = [[j for j, at in zip(jobs, places, strict=True) if at == m] for m in machines]
            ways += product(*map(permutations, groups))
        states = {_advance(spec, number, state, way) for state in states for way in ways} - {None}
    return [_scores(spec, state) for state in states]


def scores_of(spec, schedule):
    """Those of a DataFrame with whole starts, or None if it breaks a rule."""
    state = _first_state(spec)
    for number, stage in enumerate(spec["stages"]):
        rows = schedule[schedule["stage"] == number + 1].sort_values("start")
        starts = dict(zip(rows["job"], map(int, rows["start"]), strict=True))
        sequences = [rows["job"][rows["machine"] == m].tolist() for m in range(stage["machines"])]
        if (state := _advance(spec, number, state, sequences, starts)) is None:
            return None
    return _scores(spec, state)
