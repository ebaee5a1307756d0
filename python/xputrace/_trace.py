"""Traces as tables. The command does all the reading."""

from __future__ import annotations

import functools
import html
import importlib
import importlib.util
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import threading
import warnings
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

COMMAND = Path(__file__).parent / "bin/xputrace"


class Error(Exception):
    """The command failed. The text is what it said."""


def _table(rows: list[Any], columns: list[str] | None = None) -> Any:
    if importlib.util.find_spec("pandas"):
        return importlib.import_module("pandas").DataFrame(rows, columns=columns)
    return [dict(zip(columns, row)) for row in rows] if columns else rows


class _Events(Mapping[str, Any]):
    """Reads each table at its first use. The file may be removed meanwhile."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._lock = threading.Lock()
        # Rows then share their names and stacks.
        self._database.text_factory = lambda text: sys.intern(text.decode())
        names, _ = self._query("select name from sqlite_master where type = 'view'")
        self._tables: dict[str, Any] = {name: None for (name,) in names}

    def _query(self, sql: str) -> tuple[list[Any], list[str]]:
        query = self._database.execute(sql)
        return query.fetchall(), [column[0] for column in query.description]

    def __getitem__(self, name: str) -> Any:
        with self._lock:
            if self._tables[name] is None:
                self._tables[name] = _table(*self._query(f'select * from "{name}"'))
            return self._tables[name]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy holds every table, since the traces may be gone when it is used."""
        return dict, (dict(self),)

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        return f"<events: {', '.join(self)}>"


class Trace:
    """A trace or a job. A table is a pandas frame if pandas is installed, and else a list of dicts."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths
        self.report: dict[str, Any] = json.loads(self._run("report", "--json"))
        """All that `xputrace report --json` prints."""

    def _run(self, *arguments: str) -> str:
        done = subprocess.run(
            [str(COMMAND), *arguments, *self.paths], capture_output=True, encoding="utf-8", errors="replace"
        )
        if done.returncode:
            raise Error(done.stderr.strip())
        if done.stderr and arguments[0] == "report":
            warnings.warn(done.stderr.strip(), stacklevel=4)
        return done.stdout

    @functools.cached_property
    def tables(self) -> dict[str, Any]:
        """The report's tables, by name."""
        return {
            name: _table(rows)
            for name, rows in self.report.items()
            if isinstance(rows, list) and all(isinstance(row, dict) for row in rows) and name != "notes"
        }

    @functools.cached_property
    def events(self) -> Mapping[str, Any]:
        """The tables of `xputrace export --format sqlite`, by name, which hold every event."""
        with tempfile.TemporaryDirectory() as folder:
            self._run("export", "--output", f"{folder}/events.sqlite")
            return _Events(Path(folder, "events.sqlite"))

    def __repr__(self) -> str:
        return f"<xputrace.Trace of {', '.join(self.paths)}: {self.report['verdict']}>"

    def _repr_html_(self) -> str:
        """The frame keeps the page's styles and the notebook's apart."""
        page = html.escape(self._run("report", "--html"))
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe srcdoc="{page}" sandbox style="{style}"></iframe>'


def load(path: str | os.PathLike[str], *more_paths: str | os.PathLike[str]) -> Trace:
    """Each path is a trace or a folder of traces. Raises Error if they cannot be read."""
    return Trace([os.path.abspath(os.path.expanduser(each)) for each in (path, *more_paths)])
