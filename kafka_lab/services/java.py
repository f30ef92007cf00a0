"""Runs a Spring Boot or Kafka Streams service from its source files, on a machine that has no JDK or Maven."""

import hashlib
import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from itertools import takewhile
from pathlib import Path

from kafka_lab.errors import BadInput, LabError
from kafka_lab.runtime import directories, jars, java
from kafka_lab.runtime.ports import HOST, reserve_port
from kafka_lab.runtime.progress import Progress
from kafka_lab.runtime.scratch import scratch_folder
from kafka_lab.services.placeholders import Framework

TRAINING_TIMEOUT_S = 120
_COMPILER_OPTIONS = ("-25", "-parameters", "-proc:none", "-nowarn", "-encoding", "UTF-8")
_MOST_LINES = 30
"""Of the compiler's message. Later errors mostly follow from the first."""
_HERE = Path(__file__).parent
_TRAINED_ON = {"spring": "BillingRepaired.java", "streams": "ChargesExactlyOnce.java"}


def command(
    framework: Framework, arguments: Sequence[str], folder: Path, progress: Progress | None = None
) -> list[str]:
    """The command line that `${spring}` or `${streams}` stands for, together with the arguments after it.

    The leading `*.java` arguments are source files in `folder`, and the first has the main class. The rest go to the
    program. `folder` is on the class path, for files such as `application.yaml`, and nothing is written there.
    """
    folder = folder.absolute()
    sources = [folder / name for name in takewhile(lambda argument: argument.endswith(".java"), arguments)]
    if not sources:
        raise BadInput(f'Name the source files after ${{{framework}}}, as in run: ["${{{framework}}}", Billing.java].')
    for source in sources:
        if not (source.is_file() and os.access(source, os.R_OK)):
            raise BadInput(f"Cannot read {source}. Name each source file by its path from the service file's folder.")
    report = progress or (lambda text, fraction: None)
    libraries = jars.fetch(framework, report)
    classes = _compiled(sources, libraries, report)
    main = _main_class(sources[0])
    if not (classes / f"{main.replace('.', '/')}.class").exists():
        raise BadInput(f"{sources[0].name} has no class {sources[0].stem}. Name the file after its main class.")
    archive = _class_archive(framework, libraries, report)
    flags = [java.QUIET, *([f"-XX:SharedArchiveFile={archive}"] if archive else [])]
    # The JVM accepts an archive only if the class path begins with the jars that it was made from.
    return _java(*flags, "-cp", java.class_path([*libraries, classes, folder]), main, *arguments[len(sources) :])


def _java(*arguments: str) -> list[str]:
    return [str(java.command()), *java.FLAGS, *arguments]


def _main_class(source: Path) -> str:
    code = re.sub(r"//[^\n]*|/\*.*?\*/", " ", source.read_text(encoding="utf-8", errors="replace"), flags=re.DOTALL)
    package = re.match(r"\s*package\s+([\w.]+)\s*;", code)
    return f"{package[1]}.{source.stem}" if package else source.stem


def _compiled(sources: Sequence[Path], libraries: Sequence[Path], report: Progress) -> Path:
    """The folder of class files. It is named for all that went into it, and appears whole or not at all."""
    contents = [(source.name, source.read_bytes()) for source in sources]
    identity = repr((jars.listed("compiler"), _COMPILER_OPTIONS, [jar.name for jar in libraries], contents))
    classes = _cache() / hashlib.sha256(identity.encode()).hexdigest()[:16]
    if classes.exists():
        return classes
    (compiler,) = jars.fetch("compiler", report)
    report(f"Compiling {sources[0].name}", None)
    with _scratch(classes) as scratch:
        if not classes.exists():
            output = scratch / "classes"
            output.mkdir()
            options = [*_COMPILER_OPTIONS, "-cp", java.class_path(libraries), "-d", str(output)]
            result = subprocess.run(
                _java("-jar", str(compiler), *options, *map(str, sources)),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
            if result.returncode:
                raise _compiler_error(result)
            output.rename(classes)
    return classes


def _compiler_error(result: subprocess.CompletedProcess[str]) -> LabError:
    lines = [line.expandtabs(4) for line in result.stdout.splitlines() if line.strip("-")]
    message = "\n".join(lines[:_MOST_LINES])
    if "ERROR in " in result.stdout:
        return BadInput(f"The service does not compile. Correct it, and try again.\n{message}")
    return LabError(f"Java's compiler ended with status {result.returncode}. Run `kafka-lab doctor`.\n{message}")


def _class_archive(framework: Framework, libraries: Sequence[Path], report: Progress) -> Path | None:
    """The framework's classes, parsed and verified, which halves a start. None if Java cannot make the archive.

    It is made once, from an example, and services only read it. One that a service wrote on its way out, as with
    `-XX:+AutoCreateSharedArchive`, would be missing after SIGKILL, and would slow the shutdown that a trial observes.
    """
    archive = _cache() / f"{framework}-{java.class_cache(libraries).stem}.jsa"
    if not archive.exists():
        report("Building Java's class cache", None)
        with suppress(subprocess.SubprocessError), _scratch(archive) as scratch:
            if not archive.exists():
                _list_classes(framework, libraries, scratch)
                dump = ("-Xshare:dump", "-XX:SharedClassListFile=classes.txt", "-XX:SharedArchiveFile=classes.jsa")
                _run_in(scratch, _java(*dump, "-cp", java.class_path(libraries)), {})
                # The latest of the others stays, since another installation of the lab may share the cache.
                for outdated in sorted(_cache().glob(f"{framework}-*.jsa"), key=os.path.getmtime)[:-1]:
                    outdated.unlink()
                (scratch / "classes.jsa").rename(archive)
    return archive if archive.exists() else None


def _list_classes(framework: Framework, libraries: Sequence[Path], scratch: Path) -> None:
    """Starts an example with an address at which nothing listens, and leaves what it loaded in `classes.txt`."""
    example = _HERE / "examples" / framework / _TRAINED_ON[framework]
    classes = _compiled([example, _HERE / "Training.java"], libraries, lambda text, fraction: None)
    class_path = java.class_path([*libraries, classes, example.parent])
    port, reservation = reserve_port()
    environment = {
        "SPRING_KAFKA_BOOTSTRAP_SERVERS": f"{HOST}:{port}",
        "KAFKA_BOOTSTRAP_SERVERS": f"{HOST}:{port}",
        "BILLING_LEDGER": "charged.txt",
        "STATE_DIR": "state",
    }
    with reservation:
        training = _java("-XX:DumpLoadedClassList=classes.txt", "-cp", class_path, "Training", _main_class(example))
        _run_in(scratch, training, environment)


def _run_in(scratch: Path, command_line: Sequence[str], environment: dict[str, str]) -> None:
    """Of the user's environment only the locale is passed on, since Spring would take settings from the rest."""
    locale = {name: value for name, value in os.environ.items() if name.startswith(("LANG", "LC_"))}
    subprocess.run(
        command_line,
        cwd=scratch,
        env=locale | environment,
        capture_output=True,
        check=True,
        timeout=TRAINING_TIMEOUT_S,
    )


def _cache() -> Path:
    return directories.cache() / "services"


def _scratch(target: Path) -> AbstractContextManager[Path]:
    """An empty folder in which to make `target`. One process has it at a time, so another may just have finished."""
    return scratch_folder(target.with_suffix(".unfinished"), target.with_suffix(".lock"))
