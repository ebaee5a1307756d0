"""Usage: assemble_spirv.py SPIRV_AS SOURCE OUTPUT. Writes a module's words as a C array's initialiser."""

import subprocess
import sys
from pathlib import Path

assembler, source, output = sys.argv[1:]
module = subprocess.check_output([assembler, "--target-env", "spv1.0", source, "-o", "-"])
Path(output).write_text("".join(f"{word:#x},\n" for word in memoryview(module).cast("I")))
