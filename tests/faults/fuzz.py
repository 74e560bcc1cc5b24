"""Fuzzes the properties of the parsers, guided by coverage.

python -m tests.faults.fuzz [NAME...] [--seconds N] [--seed N]
"""

import argparse
import os
import subprocess
import sys
import tempfile

import atheris

with atheris.instrument_imports(include=["pincite"]):
    from tests.faults.parsers import PIECES, PROPERTIES


def as_text(data):
    """Turn each byte over 127 into a piece of syntax, since coverage cannot see into a regular expression."""
    return "".join(PIECES[byte % len(PIECES)] if byte > 127 else chr(byte or 32) for byte in data)


def fuzz(name, seconds, seed):
    os.nice(10)
    limits = [f"-max_total_time={seconds}", "-max_len=300", "-len_control=20", "-timeout=20"]
    report = ["-verbosity=0", "-print_final_stats=1", f"-artifact_prefix={tempfile.gettempdir()}/pincite-{name}-"]
    print(f"{name}:", flush=True)
    atheris.Setup([__file__, f"-seed={seed + 1}", *limits, *report], lambda data: PROPERTIES[name](as_text(data)))
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(PROPERTIES), help="only these parsers")
    parser.add_argument("--seconds", type=int, default=60, help="for each parser")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    if len(asked.names) == 1:
        fuzz(asked.names[0], asked.seconds, asked.seed)
    else:
        # libFuzzer ends its process, so each parser has its own.
        command = [sys.executable, "-m", __spec__.name, f"--seconds={asked.seconds}", f"--seed={asked.seed}"]
        sys.exit(max(subprocess.run([*command, name]).returncode for name in asked.names))


if __name__ == "__main__":
    main()
