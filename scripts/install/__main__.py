"""Installs a clone into .venv for the scripts beside this folder. It runs on a bare Python, with no package.

`start STAMP ARGUMENTS...` installs, and becomes `kafka-lab ARGUMENTS...` while the sidebar is still being built.
`dev STAMP` adds the development tools, and waits for the sidebar. STAMP says what is to be installed.
"""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress

import sidebar
from clone import CONSTRAINTS, PYTHON, ROOT, VENV, has_stamp, install_lock, write_stamp
from installers import PIP, PIP_COMMAND, Installer, uv_like_pip
from steps import StepFailed, run_step, show_until

_NOT_QUIET = {"PIP_QUIET": "0"}
"""A pip that is set to be quiet lists no settings, and does not say which package it cannot find."""
_TO_DOWNLOAD_JARS = ("jgo", "filelock", "platformdirs")
_DOWNLOAD_JARS = "from kafka_lab.runtime import jars, releases; jars.fetch(releases.choose().node_jars)"


def main(purpose: str, stamp: str, *arguments: str) -> None:
    extras = "dev" if purpose == "dev" else ""
    with install_lock(), ExitStack() as after_a_failure:
        _make_venv()
        installer = _get_uv()
        builder = sidebar.begin(installer, stamp)
        after_a_failure.callback(_kill, builder)
        if not has_stamp(f"installed{extras}", stamp):
            if purpose == "start" and "--load" not in arguments:
                _begin_jars(installer, after_a_failure)
            _install(installer, f".[{extras}]" if extras else ".")
            _compile()
            write_stamp("installed", stamp)
            write_stamp(f"installed{extras}", stamp)
        after_a_failure.pop_all()
    assert builder.stdout
    if purpose == "dev":
        show_until(builder, lambda: "Building the sidebar for JupyterLab")
        sys.exit(builder.stdout.read().decode() or builder.returncode)
    os.set_inheritable(builder.stdout.fileno(), True)
    os.environ["KAFKA_LAB_SIDEBAR_BUILD"] = str(builder.stdout.fileno())
    os.execv(VENV / "bin/kafka-lab", ["kafka-lab", *arguments])


def _make_venv() -> None:
    """A virtual environment does not survive a move of the clone, or the removal of its Python."""
    stamps = (path.read_bytes() for path in VENV.glob("installed*"))
    if not PYTHON.exists() or not any(stamp.startswith(os.fsencode(f"{ROOT} ")) for stamp in stamps):
        advice = "Could not make .venv. On Debian or Ubuntu, install python3-venv first."
        run_step("Making the environment .venv", [sys.executable, "-m", "venv", "--clear", str(VENV)], advice)


def _get_uv() -> Installer:
    """A mirror that offers only approved packages may lack uv."""
    with subprocess.Popen(
        [*PIP_COMMAND, "config", "list"], env=os.environ | _NOT_QUIET, stdout=subprocess.PIPE, text=True
    ) as listing:
        try:
            run_step("Downloading uv, which installs packages quickly", [*PIP.install, "uv"])
        except StepFailed:
            return PIP
        settings = listing.communicate()[0]
    return PIP if listing.returncode else uv_like_pip(settings)


def _begin_jars(installer: Installer, after_a_failure: ExitStack) -> None:
    """The command that needs the jars waits for this download, and reports what goes wrong with it."""
    if installer is not PIP and not installer.offline:
        with suppress(StepFailed):
            run_step("Installing the Python packages", [*installer.install, *_TO_DOWNLOAD_JARS], env=installer.env)
            silent = subprocess.DEVNULL
            download = subprocess.Popen(
                [PYTHON, "-c", _DOWNLOAD_JARS], cwd=ROOT, stdin=silent, stdout=silent, stderr=silent, process_group=0
            )
            after_a_failure.callback(_kill, download)


def _install(installer: Installer, project: str) -> None:
    """pip has settings that uv lacks, such as a keyring for the mirror's password."""
    without_sidebar = {sidebar.SWITCH: "1"}
    if installer is not PIP:
        with suppress(StepFailed):
            command = [*installer.install, "--reinstall-package", "kafka-lab", "--editable", project]
            return run_step("Installing the Python packages", command, env=installer.env | without_sidebar)
    advice = f"pip could not install the packages in {CONSTRAINTS.name}. See docs/install.md, on firewalls."
    command = [*PIP.install, "--editable", project]
    run_step(
        "Installing the Python packages with pip, which takes a minute", command, advice, without_sidebar | _NOT_QUIET
    )


def _compile() -> None:
    """Compiles the modules of a first run, two processes at a time. The command would do so with nothing on screen."""
    command = [str(PYTHON), "-c", "import kafka_lab.supervisor.server"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL), suppress(StepFailed):
        run_step("Compiling the Python modules", [str(PYTHON), "-c", "import kafka_lab.cli, kafka_lab.api.runs"])


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except StepFailed as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(130)
