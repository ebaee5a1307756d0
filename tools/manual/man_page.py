"""Prints the man page, which is the help of the command and of each of its subcommands."""

import re
import subprocess
import sys


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def verbatim(text: str) -> str:
    escaped = text.replace("\\", "\\e").replace("-", "\\-").replace("`", "\\(ga").replace("'", "\\(aq")
    return ".nf\n" + re.sub(r"^\.", r"\\&.", escaped, flags=re.M) + ".fi"


def main(xputrace: str) -> None:
    overview = output_of(xputrace, "--help")
    print(f'.TH XPUTRACE 1 "" "{output_of(xputrace, "--version").strip()}"')
    print(".SH NAME\nxputrace \\- trace programs that use Intel GPUs through Level Zero")
    print(f".SH DESCRIPTION\n{verbatim(overview)}")
    for command in re.findall(r"^  ([a-z]+)\b", overview, re.M):
        print(f'.SH "XPUTRACE {command.upper()}"\n{verbatim(output_of(xputrace, command, "--help"))}')


if __name__ == "__main__":
    main(sys.argv[1])
