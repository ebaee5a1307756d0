"""Prints the man page, which is the help of the command and of each of its subcommands."""

import re
import subprocess
import sys

# As xt_print_help_entry lays them out: a subcommand, or an option with its value, and then the text.
ENTRY = re.compile(r"  ([a-z]+(?=  )|--\S+(?: [A-Z]{2}\S*)?) +(.*)")
CONTINUATION = " " * 22


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def escape(text: str) -> str:
    escaped = text.replace("\\", "\\e").replace("-", "\\-").replace("`", "\\(ga").replace("'", "\\(aq")
    return "\\&" + escaped.strip()


def typeset(line: str) -> str:
    entry = ENTRY.fullmatch(line)
    if entry:
        return f".TP\n\\fB{escape(entry[1])}\\fR\n{escape(entry[2])}"
    if not line:
        return ".PP"
    if re.fullmatch(r"\w+:", line):
        return f".SS {line[:-1]}"
    is_choice = re.match(CONTINUATION + r" [a-z0-9]+: ", line)
    is_example = line.startswith(" ") and not line.startswith(CONTINUATION)
    return (".br\n" if is_choice or is_example else "") + escape(line)


def print_section(title: str, help_text: str) -> None:
    print(f'.SH "{title}"', *map(typeset, help_text.splitlines()), sep="\n")


def main(xputrace: str) -> None:
    overview = output_of(xputrace, "--help")
    usage, description = overview.split("\n\n", 1)
    print(f'.TH XPUTRACE 1 "" "{output_of(xputrace, "--version").strip()}"\n.nh\n.ad l')
    print(".SH NAME\nxputrace \\- trace programs that use Intel GPUs through Level Zero")
    print_section("SYNOPSIS", usage.replace("Usage: ", ""))
    print_section("DESCRIPTION", description)
    for command in re.findall(r"^  ([a-z]+)\b", overview, re.M):
        print_section(f"XPUTRACE {command.upper()}", output_of(xputrace, command, "--help"))


if __name__ == "__main__":
    main(sys.argv[1])
