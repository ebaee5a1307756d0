"""The command's help, version and usage errors."""

import subprocess

from support import XPUTRACE, CommandTest


class Main(CommandTest):
    def test_version(self):
        self.assertRegex(self.output("--version"), r"^xputrace \d+\.\d+\.\d+\n$")

    def test_every_listed_command_has_help_that_fits_a_terminal(self):
        listing = self.output("--help").split("Commands:\n")[1].split("\n\n")[0]
        commands = [line.split()[0] for line in listing.splitlines() if line[2] != " "]
        self.assertLessEqual({"run", "devices"}, set(commands))
        for command in commands:
            lines = self.output(command, "--help").splitlines()
            self.assertIn(f"Usage: xputrace {command}", lines[0])
            self.assertLessEqual(max(map(len, lines)), 80)

    def test_usage_errors_name_the_cause(self):
        for arguments, cause in [
            ([], "name a command: run, "),
            (["trace"], '"trace" is not a command'),
            (["--verbose"], "unknown option --verbose"),
            (["run"], "name the program"),
            (["run", "--clock=tai", "--"], "name the program"),
            (["run", "--clock"], "--clock needs a value"),
            (["run", "--output", "--", "echo"], "--output needs a value"),
            (["run", "--bogus", "echo"], "unknown option --bogus"),
            (["run", "-xy", "echo"], "unknown option -xy"),
            (["run", "--simulate", "pvc16", "--", "echo"], "write --simulate=pvc16"),
            (["devices", "--json=yes"], "--json takes no value"),
            (["devices", "0"], 'unexpected argument "0"'),
        ]:
            with self.subTest(arguments):
                self.assert_fails(self.xputrace(*arguments), 2, cause, "--help")

    def test_output_that_cannot_be_written_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([XPUTRACE, "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("No space left", done.stderr)
