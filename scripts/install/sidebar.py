"""Builds the JupyterLab extension into .venv, in a process of its own. That process prints only why it failed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from clone import VENV, install_lock, write_stamp
from installers import Installer
from steps import StepFailed, run_step

SWITCH = "KAFKA_LAB_NO_EXTENSION"
_INSTALLED = VENV / "share/jupyter/labextensions/kafka-lab"
_LOG = VENV / "sidebar.log"
_FAILED = (
    f"The sidebar for JupyterLab could not be built, and {_LOG} says why. The lessons work without it. "
    "Behind a firewall, set HTTPS_PROXY, or NPM_CONFIG_REGISTRY to a mirror. `scripts/start fetch` tries again."
)


def begin(installer: Installer, stamp: str) -> "subprocess.Popen[bytes]":
    """The process installs its result when the caller has let go of the install lock."""
    return subprocess.Popen(
        [sys.executable, __file__, stamp, *installer.build_wheel],
        env=os.environ | installer.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def main(stamp: str, *build_wheel: str) -> None:
    """The extension is taken from a wheel, so that labext/hatch_build.py remains the one way to build it."""
    with TemporaryDirectory() as folder:
        failure = None
        try:
            if not os.environ.get(SWITCH):
                run_step("", [*build_wheel, folder])
        except StepFailed as error:
            failure = error
        with install_lock():
            shutil.rmtree(_INSTALLED, ignore_errors=True)  # An earlier build may not fit the server's routes.
            for wheel in Path(folder).glob("*.whl"):
                with ZipFile(wheel) as archive:
                    archive.extractall(folder, [name for name in archive.namelist() if ".data/data/" in name])
                shutil.copytree(next(Path(folder).glob("*.data/data")), VENV, dirs_exist_ok=True)
            _LOG.write_text(str(failure or ""))
            write_stamp("sidebar-tried", stamp)
            write_stamp("sidebar-built", "" if failure else stamp)
    if failure:
        sys.exit(_FAILED)


if __name__ == "__main__":
    main(*sys.argv[1:])
