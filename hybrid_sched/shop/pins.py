"""Operations whose machine, and perhaps start, the planner has fixed."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from hybrid_sched.arrays import MAX_TIME, plain
from hybrid_sched.errors import InputError, real_number
from hybrid_sched.io.headings import matches
from hybrid_sched.shop.names import Lookup
from hybrid_sched.shop.stage import Stage


class Pin(NamedTuple):
    """An operation whose machine is fixed, and its start too unless that is None."""

    job: Hashable
    stage: int  # from 1
    machine: Hashable
    start: float | None = None


def as_pins(pinned: Any, jobs: Sequence[Hashable], stages: Sequence[Stage]) -> tuple[Pin, ...]:
    """Pins in the shop's own names, from tuples, dicts or the rows of a DataFrame."""
    if pinned is None:
        return ()
    if hasattr(pinned, "columns"):
        pinned = pinned.to_dict("records")
    if isinstance(pinned, str) or not isinstance(pinned, Iterable):
        raise InputError(f"pinned must be a list of (job, stage, machine, start), not {pinned!r}.")
    job_of, stage_of = Lookup("job", jobs), Lookup.of_stages(stages)
    machine_of = [Lookup("machine", stage.machines) for stage in stages]
    pins: dict[tuple[int, int], Pin] = {}
    for given in map(_as_given, pinned):
        try:
            job, stage = job_of[given.job], stage_of[given.stage]
            machine = stages[stage].machines[machine_of[stage][given.machine]]
            start = None if given.start is None else real_number("start", given.start, 0, MAX_TIME)
        except InputError as error:
            raise InputError(f"In the pin {tuple(given)!r}: {error}") from None
        pin = Pin(jobs[job], stage + 1, machine, start)
        if (earlier := pins.setdefault((job, stage), pin)) != pin:
            raise InputError(
                f"Job {pin.job!r} is pinned twice at stage {pin.stage}: to machine "
                f"{earlier.machine!r} at {earlier.start}, and to {machine!r} at {start}."
            )
    return tuple(pins.values())


def _as_given(pin: Any) -> Pin:
    """Parts that have names are found by them, and any others, such as `end`, are left out."""
    if hasattr(pin, "_asdict"):
        pin = pin._asdict()
    parts = pin
    if hasattr(pin, "keys"):
        keys = list(pin.keys())
        found = [matches(name, list(map(str, keys))) for name in Pin._fields]
        parts = [pin[keys[places[0]]] for places in found if places] if all(found[:3]) else ()
    if isinstance(parts, str) or not hasattr(parts, "__len__") or len(parts) not in (3, 4):
        raise InputError(f"A pin is (job, stage, machine, start), not {pin!r}.")
    return Pin(*map(plain, parts))
