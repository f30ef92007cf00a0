"""Real installs, with every dependency downloaded, by and for users who are not root. They need no accounts."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import checkout
import needs
import pytest

from kafka_lab.supervisor import client as supervisor

_NOT_THEIRS = ("KAFKA_LAB_", "PYTHON", "JUPYTER", "XDG_", "CONDA", "MAMBA", "VIRTUAL_ENV")


@dataclass(frozen=True)
class User:
    id: int
    home: Path

    @property
    def environment(self):
        kept = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_THEIRS)}
        return kept | {"HOME": str(self.home), "USER": f"user{self.id}", "PATH": os.defpath}

    def run(self, *command, cwd=None):
        them = {"user": self.id, "group": self.id, "extra_groups": [], "env": self.environment, "cwd": cwd or self.home}
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=1200, **them)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@dataclass(frozen=True)
class Machine:
    folder: Path

    def user(self, id, name):
        """Their home is open to all, so only the lab's own care keeps others out."""
        (home := self.folder / name).mkdir(mode=0o755, exist_ok=True)
        os.chown(home, id, id)
        return User(id, home)

    @property
    def admin(self):
        return self.user(61000, "admin")

    def conda(self, *arguments, **options):
        return self.admin.run(self.folder / "micromamba", *arguments, "--yes", "--quiet", **options)

    def python(self, version):
        prefix = self.admin.home / f"python{version}"
        self.conda("create", "--prefix", prefix, "--override-channels", "-c", "conda-forge", f"python={version}", "pip")
        return prefix / "bin/python"

    def repository(self, user):
        """The checkout as it is now, committed or not."""
        clone = user.home / "kafka-lab"
        checkout.copy_to(clone)
        subprocess.run(["chown", "-R", f"{user.id}:{user.id}", clone], check=True)
        for command in (("init",), ("add", "."), ("commit", "-m", "The sources")):
            user.run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *command, cwd=clone)
        return clone


@pytest.fixture(scope="package")
def machine():
    needs.root()
    needs.programs("micromamba")
    supervisor.down()
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        shutil.copy(shutil.which("micromamba"), folder)
        yield Machine(Path(folder))


@pytest.fixture(scope="package")
def conda_environment(machine):
    prefix = machine.admin.home / "environment"
    machine.conda("create", "--prefix", prefix, "--file", "environment.yml", cwd=machine.repository(machine.admin))
    return prefix
