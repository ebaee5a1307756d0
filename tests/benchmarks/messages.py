"""A tracer that prints for each operation would be timed printing, so the benchmarks refuse such a run."""

MOST_LINES = 20


def refuse_repeated_messages(command, stderr):
    lines = stderr.splitlines()
    if len(lines) > MOST_LINES:
        raise SystemExit(
            f"{command}: {len(lines)} messages spoil the timing, such as: {lines[len(lines) // 2]}"
        )
