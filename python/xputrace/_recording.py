"""The functions of xputrace.h. Each does nothing unless the tracer is in this process."""

from __future__ import annotations

import ctypes
import functools
import inspect
from typing import Any, Callable, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# The first keeps the interpreter's lock during a call, which is quicker. The second is for calls that wait.
_quick, _waiting = ctypes.PyDLL(None), ctypes.CDLL(None)
_IS_TRACED = hasattr(_quick, "xputrace_library")


def _encode(name: str) -> bytes:
    return str(name).encode(errors="backslashreplace").replace(b"\0", b"\\0")


class Range:
    """A stretch of the calling thread's time. The device work that is submitted inside it belongs to it."""

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        self._name = _encode(name)

    def __enter__(self) -> None:
        _quick.xputrace_range_push(self._name)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        _quick.xputrace_range_pop()

    def __call__(self, function: Function) -> Function:
        tests = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
        if any(test(function) for test in tests):
            raise TypeError(
                f"a range around {function.__qualname__} would end before its body runs; "
                "put `with xputrace.range(...)` inside it, between two yields or awaits"
            )
        return self._wrap(function)

    def _wrap(self, function: Function) -> Function:
        @functools.wraps(function)
        def in_range(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        return cast(Function, in_range)


class _UntracedRange(Range):
    __slots__ = ()

    # Built-in functions cost half of what empty methods do. They return None and "", so errors pass.
    __enter__ = cast(Any, type(None))
    __exit__ = cast(Any, "".format)

    def _wrap(self, function: Function) -> Function:
        return function


_UNTRACED = _UntracedRange("")


def range(name: str) -> Range:
    """For `with xputrace.range("step"):`, or as the decorator `@xputrace.range("step")`."""
    return Range(name) if _IS_TRACED else _UNTRACED


def mark(name: str) -> None:
    """Puts an instant on the calling thread's row."""
    if _IS_TRACED:
        _quick.xputrace_mark(_encode(name))


def pause() -> None:
    """Stops recording in the whole process. Work that has been submitted is still timed."""
    if _IS_TRACED:
        _waiting.xputrace_pause()


def resume() -> None:
    """Starts recording again."""
    if _IS_TRACED:
        _waiting.xputrace_resume()


def flush() -> None:
    """Returns once all finished work is in the file."""
    if _IS_TRACED:
        _waiting.xputrace_flush()
