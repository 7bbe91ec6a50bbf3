"""Numba kernels, typed by their annotations and compiled when their module is imported.

So nothing compiles once a search's clock has started. Numba's cache only notices changes to a
kernel's own file: after editing a helper that another file calls, delete the `*.nbi` files.
"""

import sys
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba import types
from numba.core import event

from hybrid_sched import arrays

Function = TypeVar("Function", bound=Callable[..., Any])
Random = np.random.Generator

# All are C-contiguous. A kernel cannot write to a `Fixed` array, so it accepts read-only ones.
Ints = Annotated[arrays.Integers, types.int64[::1]]
IntTable = Annotated[arrays.Integers, types.int64[:, ::1]]
Reals = Annotated[arrays.Floats, types.float64[::1]]
RealTable = Annotated[arrays.Floats, types.float64[:, ::1]]
FixedReals = Annotated[arrays.Floats, types.Array(types.float64, 1, "C", readonly=True)]
FixedTable = Annotated[arrays.Floats, types.Array(types.float64, 2, "C", readonly=True)]

_PLAIN = {int: types.int64, float: types.float64, bool: types.boolean, Random: types.npy_rng}


class _Notice(event.Listener):
    said = False

    def on_start(self, _: event.Event) -> None:
        if not _Notice.said:
            print("Compiling the search. It is cached for later runs.", file=sys.stderr, flush=True)
        _Notice.said = True

    def on_end(self, _: event.Event) -> None:
        pass


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL."""
    compiler = numba.njit(_signature(function), cache=True, nogil=True, error_model="numpy")
    with event.install_listener("numba:compile", _Notice()):
        return cast(Function, compiler(function))


def helper(function: Function) -> Function:
    """A step of a kernel. It may not allocate, which spares it Numba's reference counting."""
    options: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, **options)(function))


@helper
def below(random: Random, limit: int) -> int:
    """A whole number from 0 to `limit` - 1."""
    return int(random.random() * limit)


def _signature(annotated: Any) -> tuple[Any, ...]:
    hints = get_type_hints(annotated, include_extras=True)
    return tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")


def _numba_type(hint: Any) -> Any:
    if hasattr(hint, "_fields"):
        return types.BaseTuple.from_types(_signature(hint), hint)
    return _PLAIN[hint] if hint in _PLAIN else hint.__metadata__[0]
