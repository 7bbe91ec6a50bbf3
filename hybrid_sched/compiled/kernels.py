"""Numba kernels, typed by their annotations and compiled when their module is imported.

So nothing compiles once a search's clock has started.
"""

import sys
from collections.abc import Callable
from typing import Annotated, Any, cast, get_type_hints

import numba
import numpy as np
from numba import types
from numba.core import event
from numpy.typing import NDArray

from hybrid_sched import arrays
from hybrid_sched.compiled.cache import cache_for
from hybrid_sched.threads import ctrl_c_deferred

Random = np.random.Generator

# All are C-contiguous. A kernel cannot write to a `Fixed` array, so it accepts read-only ones.
Ints = Annotated[arrays.Integers, types.int64[::1]]
IntTable = Annotated[arrays.Integers, types.int64[:, ::1]]
IntCube = Annotated[arrays.Integers, types.int64[:, :, ::1]]
Flags = Annotated[NDArray[np.bool], types.boolean[:, ::1]]
Reals = Annotated[arrays.Floats, types.float64[::1]]
RealTable = Annotated[arrays.Floats, types.float64[:, ::1]]
FixedReals = Annotated[arrays.Floats, types.Array(types.float64, 1, "C", readonly=True)]
FixedTable = Annotated[arrays.Floats, types.Array(types.float64, 2, "C", readonly=True)]

_PLAIN = {int: types.int64, float: types.float64, bool: types.boolean, Random: types.npy_rng}


class _Notice(event.Listener):
    said = False

    def on_start(self, _: event.Event) -> None:
        if not _Notice.said:
            print("Compiling the search. Later runs reuse it if it can be cached.", file=sys.stderr)
        _Notice.said = True

    def on_end(self, _: event.Event) -> None:
        pass


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL."""
    return _compiled(function)


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `kernel` that may not allocate or return arrays.

    It counts no references, which in a loop over tuples of many arrays would take most of the time.
    """
    return _compiled(function, _nrt=False)


def _compiled[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    if vars(numba.config)["DISABLE_JIT"]:
        return function
    options |= {"nogil": True, "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(error_model="numpy", **options)(function)
    compiled._cache = cache_for(function)
    with event.install_listener("numba:compile", _Notice()), ctrl_c_deferred():
        compiled.compile(_signature(function))
    compiled.disable_compile()
    return cast(Function, compiled)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """A step of a kernel. It may not allocate, which spares it Numba's reference counting."""
    return _internal(function, forceinline=True)


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """A `helper` that is too long to be copied into each caller, which would slow compiling."""
    return _internal(function)


def _internal[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    compiled: Any = numba.njit(error_model="numpy", **options)(function)
    if hasattr(compiled, "get_call_template"):  # it has none if the JIT is off
        # Numba would compile it once more for each constant that it is called with.
        template = compiled.get_call_template
        compiled.get_call_template = lambda args, kws: template([*map(types.unliteral, args)], kws)
    return cast(Function, compiled)


@helper
def below(random: Random, limit: int) -> int:
    """A whole number from 0 to `limit` - 1."""
    return int(random.random() * limit)


@helper
def copy_to(target: Ints | Reals, source: Ints | Reals) -> None:
    """Numba's own `target[:] = source` takes seconds to compile."""
    for place in range(np.uint64(len(source))):
        target[place] = source[place]


@helper
def shift(order: Ints, source: int, target: int) -> None:
    """Move one entry to another place. Those in between close up."""
    moved, direction = order[source], 1 if target > source else -1
    for place in range(source, target, direction):
        order[place] = order[place + direction]
    order[target] = moved


def _signature(annotated: Any) -> tuple[Any, ...]:
    hints = get_type_hints(annotated, include_extras=True)
    return tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")


def _numba_type(hint: Any) -> Any:
    if hasattr(hint, "_fields"):
        return types.BaseTuple.from_types(_signature(hint), hint)
    return _PLAIN[hint] if hint in _PLAIN else hint.__metadata__[0]
