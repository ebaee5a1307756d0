"""`xputrace run` between its caller, the terminal and the program."""

import fcntl
import os
import select
import signal
import subprocess
import sys
import termios

from support import TIMEOUT, XPUTRACE, CommandTest, environment, unsanitized

# Prints its parent, then each signal it gets with its sender, until SIGTERM. The kernel is sender 0.
REPORTER = """
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print(os.getppid(), flush=True)
while (got := signal.sigwaitinfo(signal.valid_signals())).si_signo != signal.SIGTERM:
    print(got.si_signo, got.si_pid, flush=True)
exit(7)
"""


class Signals(CommandTest):
    def start(self, *program, **options):
        launcher = subprocess.Popen(
            [XPUTRACE, "run", "--", *program], env=environment(), stdout=subprocess.PIPE, bufsize=0, **options
        )
        self.addCleanup(launcher.stdout.close)
        self.addCleanup(launcher.wait)
        self.addCleanup(launcher.kill)
        return launcher

    def read_numbers(self, launcher):
        """The next line of output; empty at its end."""
        self.assertTrue(select.select([launcher.stdout], [], [], TIMEOUT)[0], "the program is silent")
        return [int(word) for word in launcher.stdout.readline().split()]

    def start_reporter(self, **options):
        launcher = self.start(sys.executable, "-c", REPORTER, **options)
        self.assertEqual(self.read_numbers(launcher), [launcher.pid])
        return launcher

    def start_reporter_on_terminal(self):
        keyboard, terminal = os.openpty()
        launcher = self.start_reporter(
            stdin=terminal, start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        )
        os.close(terminal)
        return launcher, keyboard

    def assert_got_nothing_more(self, launcher):
        launcher.terminate()
        self.assertEqual(self.read_numbers(launcher), [])
        self.assertEqual(launcher.wait(TIMEOUT), 7)

    def test_signals_are_passed_on(self):
        launcher = self.start_reporter()
        for number in [signal.SIGINT, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGRTMIN]:
            launcher.send_signal(number)
            self.assertEqual(self.read_numbers(launcher), [number, launcher.pid])
        self.assert_got_nothing_more(launcher)

    def test_control_c_arrives_once(self):
        launcher, keyboard = self.start_reporter_on_terminal()
        self.addCleanup(os.close, keyboard)
        # While the launcher is stopped, a copy from it cannot merge with the terminal's signal.
        launcher.send_signal(signal.SIGSTOP)
        os.waitpid(launcher.pid, os.WUNTRACED)
        os.write(keyboard, b"\x03")
        self.assertEqual(self.read_numbers(launcher), [signal.SIGINT, 0])
        launcher.send_signal(signal.SIGCONT)
        self.assertEqual(self.read_numbers(launcher), [signal.SIGCONT, launcher.pid])
        self.assert_got_nothing_more(launcher)

    def test_a_hang_up_that_only_the_launcher_hears_is_passed_on(self):
        launcher, keyboard = self.start_reporter_on_terminal()
        os.close(keyboard)
        self.assertEqual(self.read_numbers(launcher), [signal.SIGHUP, launcher.pid])

    def test_the_launcher_stops_and_continues_with_the_program(self):
        launcher = self.start_reporter(preexec_fn=os.setpgrp)
        launcher.send_signal(signal.SIGTSTP)
        self.assertEqual(self.read_numbers(launcher), [signal.SIGTSTP, launcher.pid])
        self.assertTrue(os.WIFSTOPPED(os.waitpid(launcher.pid, os.WUNTRACED)[1]))
        launcher.send_signal(signal.SIGCONT)
        self.assertEqual(self.read_numbers(launcher), [signal.SIGCONT, launcher.pid])
        self.assert_got_nothing_more(launcher)

    def test_killing_the_launcher_ends_the_program(self):
        launcher = self.start_reporter()
        launcher.kill()
        self.assertEqual(self.read_numbers(launcher), [])

    @unsanitized
    def test_the_launcher_dies_by_the_programs_signal(self):
        for number in [signal.SIGTERM, signal.SIGKILL, signal.SIGSEGV, signal.SIGPIPE]:
            done = self.xputrace("run", "sh", "-c", f"ulimit -c 0; kill -{int(number)} $$")
            self.assertEqual(done.returncode, -number)

    def test_the_program_inherits_blocked_and_ignored_signals(self):
        def prepare():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

        report = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
        direct = subprocess.check_output(report, preexec_fn=prepare, text=True)
        self.assertEqual(self.output("run", "--simulate", "--devices=0", *report, preexec_fn=prepare), direct)

    def test_a_reader_sees_the_program_close_its_output(self):
        launcher = self.start("sh", "-c", "exec sleep 100 >&-")
        self.assertEqual(self.read_numbers(launcher), [])
        self.assertIsNone(launcher.poll())
