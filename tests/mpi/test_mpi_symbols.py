"""The tracer exports MPI's names, which must change nothing for a program with no MPI, or with another."""

import sys
import unittest

from mpi_support import PRELOAD, calls_in, is_installed, run, take_traces
from support import CommandTest, unsanitized

PROBE = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
__attribute__((weak)) int MPI_Init(void), PMPI_Barrier(void), MPI_Send_c(void);
static int (*volatile stored)(void) = MPI_Init;
__attribute__((constructor)) static void probe(void)
{
    void *handles[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_LAZY)};
    printf("%d%d%d%d", !!MPI_Init, !!stored, !!PMPI_Barrier, !!MPI_Send_c);
    for (int i = 0; i < 3; i++)
        printf(" %d%d", !!dlsym(handles[i], "MPI_Init"), !!dlsym(handles[i], "PMPI_Barrier"));
    puts("");
}
"""
STAND_IN = "int MPI_Init(void) { return 0; } int MPI_Barrier(int comm) { return comm + 1; }"
CLIENT = "int MPI_Barrier(int); int ask(void) { return MPI_Barrier(41); }"
SHARED = ["-shared", "-fPIC", "-O2", "-Wl,--no-as-needed"]


@unsanitized
class Symbols(CommandTest):
    def traced(self, *command):
        """The stderr of a command whose stdout the tracer must not change."""
        self.out, errors = run([*PRELOAD, *command], self.folder, XPUTRACE_OUTPUT="job/")
        self.assertEqual(self.out, run(command, self.folder)[0])
        return errors

    def test_a_probe_finds_no_mpi_from_the_program_a_library_or_a_plugin(self):
        library, plugin = (
            self.build(name, PROBE, *SHARED, "-Wl,-z,now") for name in ("library.so", "plugin.so")
        )
        main = f'{PROBE} int main(void) {{ return !dlopen("{plugin}", RTLD_LAZY); }}'
        self.assertEqual(self.traced(self.build("program", main, "-Wl,--no-as-needed", library)), "")
        self.assertEqual(self.out, "0000 00 00 00\n" * 3)

    def test_a_probe_finds_just_what_the_library_has(self):
        library = self.build("libserial.so", STAND_IN, *SHARED)
        self.traced(self.build("program", PROBE + "int main(void) {}", "-Wl,--no-as-needed", library))
        self.assertEqual(self.out, "1100 10 10 10\n")

    def test_an_unknown_mpi_is_passed_through_with_a_message(self):
        library = self.build("libserial.so", STAND_IN, *SHARED)
        client = self.build("client.so", CLIENT, *SHARED, library)
        for mode in ("RTLD_GLOBAL", "RTLD_LOCAL"):
            errors = self.traced(
                sys.executable, "-c", f"from ctypes import *; print(CDLL('{client}', {mode}).ask())"
            )
            self.assertRegex(
                errors, r"\Axputrace: the MPI calls that go to .*libserial.so are not recorded.*\n\Z"
            )
            self.assertEqual((self.out, take_traces(self.folder)), ("42\n", []))

    @unittest.skipUnless(is_installed("mpich"), "needs Debian's libmpich-dev")
    def test_a_local_mpi_is_recorded_beside_a_local_stand_in(self):
        flags = [*SHARED, "-O0"]
        serial = self.build("serial.so", CLIENT, *flags, self.build("libserial.so", STAND_IN, *SHARED))
        real = self.build("real.so", CLIENT.replace("41", "0x44000000"), *flags, "-l:libmpich.so.12")
        script = f"""from ctypes import *
real, serial = CDLL('{real}'), CDLL('{serial}')
print(real.MPI_Init(None, None), real.ask(), serial.ask(), real.ask(), real.MPI_Finalize())"""
        self.traced(sys.executable, "-c", script)
        (events,) = take_traces(self.folder)
        self.assertEqual(self.out, "0 0 42 0 0\n")
        self.assertEqual(
            [call["name"] for call in calls_in(events)],
            ["MPI_Init", "MPI_Barrier", "MPI_Barrier", "MPI_Finalize"],
        )
