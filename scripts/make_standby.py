"""Compiles Standby.java into the class file beside it. With --check, it only says whether that file is up to date."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from kafka_lab.brokers.kafka.nodes.process import STANDBY
from kafka_lab.runtime import jars, java


def compiled() -> bytes:
    (compiler,) = jars.fetch("compiler")
    with TemporaryDirectory() as folder:
        options = ["-25", "-proc:none", "-d", folder, STANDBY.with_suffix(".java")]
        subprocess.run([java.command(), *java.FLAGS, "-jar", compiler, *options], check=True)
        return Path(folder, STANDBY.name).read_bytes()


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        STANDBY.write_bytes(compiled())
    elif STANDBY.read_bytes() != compiled():
        sys.exit(f"{STANDBY.name} is out of date. Run `python scripts/make_standby.py`.")
