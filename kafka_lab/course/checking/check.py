"""Goes through a course as a new learner would, in a lab of its own."""

import json
import re
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from rich.text import Text

from kafka_lab.course import private_lab
from kafka_lab.course.checking import proofs
from kafka_lab.course.checking.proofs import Proof, Verdict
from kafka_lab.course.syllabus import Course, Notebook
from kafka_lab.course.trials import CitedClaim
from kafka_lab.errors import LabError
from kafka_lab.runtime import servers
from kafka_lab.runtime.progress import Progress
from kafka_lab.scenarios import documents, library
from kafka_lab.supervisor import client as supervisor

CELL_TIMEOUT_S = 600
_RUNS = "the notebook runs from top to bottom"


def verdicts(
    course: Course, only: Sequence[Notebook], progress: Progress
) -> Generator[tuple[str, Verdict], None, None]:
    """Each with the name of its scenario or lesson. With `only`, for those lessons and no scenario."""
    with private_lab.started(course) as workdir:
        supervisor.connect(progress).close()
        for name, file in () if only else library.course_files():
            for proof in _of_scenario(name, file):
                progress(f"Checking {name}: {proof.what}", None)
                yield name, proof.verdict()
        for notebook in only or course.own:
            for verdict in _of_lesson(notebook, workdir, progress):
                yield notebook.name, verdict


def _of_scenario(name: str, file: Path) -> Iterator[Proof]:
    scenario, data = library.load(name), documents.read(file, "scenario")
    for index, claim in enumerate(scenario.claims):
        for client in claim.clients:
            what, cited = f"{claim.name or f'claim {index + 1}'} holds on {client}", CitedClaim(scenario, claim, client)
            yield Proof(what, documents.where(file, data, ["claims", index]), partial(proofs.holds, cited))


def _of_lesson(notebook: Notebook, workdir: Path, progress: Progress) -> Iterator[Verdict]:
    if notebook.server in servers.missing():
        yield Verdict(_RUNS, "unknown", servers.advice(notebook.server), str(notebook.original))
        return
    client = private_lab.client_for(notebook, f"--ext={proofs.__name__}")
    client.timeout = CELL_TIMEOUT_S
    client.reset_execution_trackers()
    with client.setup_kernel(cwd=str(workdir), cleanup_kc=True):
        progress(f"Checking {notebook.name}: {_RUNS}", None)
        yield (verdict := _runs(notebook, client))
        client.timeout = None
        for index, proof in enumerate(proofs.of_lesson(notebook) if verdict.state == "ok" else ()):
            progress(f"Checking {notebook.name}: {proof.what}", None)
            yield _in_kernel(
                client, f"__import__({proofs.__name__!r}, fromlist='_').print_verdict{notebook.name, index}"
            )


def _runs(notebook: Notebook, client: NotebookClient) -> Verdict:
    for index, cell in enumerate(client.nb.cells):
        where = f"{notebook.original}, cell {index + 1}"
        try:
            client.execute_cell(cell, index)
        except CellExecutionError as error:
            line = re.search(r"In\[\d+\], line (\d+)", Text.from_ansi(str(error)).plain)
            return Verdict(
                _RUNS, "failed", f"{error.ename}: {error.evalue}", where + (f", line {line[1]}" if line else "")
            )
        except CellTimeoutError:
            return Verdict(_RUNS, "failed", f"The cell did not end within {CELL_TIMEOUT_S} s.", where)
        except DeadKernelError:
            return Verdict(_RUNS, "failed", "The cell ended its kernel.", where)
    return Verdict(_RUNS, "ok", "", str(notebook.original))


def _in_kernel(client: NotebookClient, code: str) -> Verdict:
    """A starter or a solution may use what the notebook's other cells have defined."""
    client.nb.cells.append(cell := nbformat.v4.new_code_cell(code))  # type: ignore[no-untyped-call]
    try:
        client.execute_cell(cell, len(client.nb.cells) - 1)
    except (CellExecutionError, DeadKernelError) as error:
        raise LabError(f"The check could not go on. {Text.from_ansi(str(error)).plain.strip()}") from None
    printed = "".join(each.text for each in cell.outputs if each.get("name") == "stdout")
    return Verdict(**json.loads(next(line for line in reversed(printed.split("\n")) if line.startswith('{"what"'))))
