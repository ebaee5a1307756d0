"""Ranges and control for a program that xputrace traces, and its traces as tables."""

from ._recording import flush, mark, pause, range, resume
from ._trace import Error, Trace, load

__all__ = ["Error", "Trace", "flush", "load", "mark", "pause", "range", "resume"]
