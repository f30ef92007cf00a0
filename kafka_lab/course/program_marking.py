"""Plays an exercise's trials on a copy of the learner's program, so that an edit meanwhile changes no result."""

import ast
import textwrap
import traceback
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from kafka_lab.course.programs import SERVICE_FILE, Program, ProgramTrial, TriedExercise
from kafka_lab.course.service_files import ServiceFiles
from kafka_lab.errors import BadInput
from kafka_lab.explain.story import Story
from kafka_lab.runtime.progress import Progress
from kafka_lab.services import files, suite
from kafka_lab.services.outcomes import FATES, NotTried, TrialResult
from kafka_lab.services.run import ServiceRun
from kafka_lab.services.traits import Traits


@dataclass(frozen=True)
class Mark:
    """Of one trial."""

    trial: ProgramTrial
    result: TrialResult | None = None
    problems: list[str] = field(default_factory=list)
    undecided: str = ""
    """Why the trial shows nothing about the program, if it does not."""
    output: str = ""

    @property
    def passed(self) -> bool:
        return not (self.problems or self.undecided)

    @property
    def cause(self) -> str:
        """The program's output, if it did not start, exited or got stuck."""
        return self.output if self.problems and (not self.result or self.result.exits or self.result.stuck) else ""

    @cached_property
    def story(self) -> Story | None:
        """Of a message that came to a harm which the trial does not allow."""
        for finding in self.result.findings if self.result else ():
            if finding.count not in self.trial.goal[FATES[finding.harm]]:
                return finding.story
        return None

    @cached_property
    def html(self) -> str:
        return self.result._repr_html_() if self.result else ""


Marks = Generator[Mark, None, None]
OnRun = Callable[[ServiceRun], None]


def marks(
    name: str,
    program: Program,
    answer: Mapping[str, str],
    progress: Progress = lambda text, fraction: None,
    on_run: OnRun = lambda run: None,
) -> Marks:
    """A mark for each trial. They end early if the program does not work with no fault."""
    if error := _syntax_error(answer):
        yield Mark(program.trials[0], problems=["The program has a syntax error."], output=error)
        return
    with _folder(name) as folder:
        for file, text in (program.fixed | dict(answer)).items():
            (folder / file).write_text(text, encoding="utf-8")
        yield from _played(folder / SERVICE_FILE, program, _unchecked_errors(answer), progress, on_run)


def service_marks(
    service: ServiceFiles,
    answer: Path | None,
    progress: Progress = lambda text, fraction: None,
    on_run: OnRun = lambda run: None,
) -> Marks:
    """As `marks`, for the learner's folder, or with None for the solution."""
    with _folder(service.file.parent.name) as folder:
        service.assemble(answer, folder)
        yield from _played(folder / service.file.name, service.exercise, [], progress, on_run)


@contextmanager
def _folder(name: str) -> Iterator[Path]:
    with TemporaryDirectory(prefix="kafka-lab-") as temporary:
        (folder := Path(temporary, name).resolve()).mkdir()
        yield folder


def _played(file: Path, exercise: TriedExercise, in_source: list[str], progress: Progress, on_run: OnRun) -> Marks:
    try:
        service = files.load(file)
    except BadInput as refusal:
        yield _refused(exercise.trials[0], refusal, file.parent)
        return
    traits, trials = Traits(), [each.played for each in exercise.trials]
    with closing(suite.outcomes(service, trials, traits, None, progress, on_run)) as outcomes:
        for trial in exercise.trials:
            try:
                outcome = next(outcomes)
            except BadInput as refusal:
                yield _refused(trial, refusal, file.parent)
                return
            first = trial is exercise.trials[0]
            general = [*exercise.problems_on_the_wire(traits.observed()), *in_source] if first else []
            yield (mark := _mark(trial, outcome, general, file.parent))
            if first and not (mark.result and mark.result.settled):
                return


def _mark(trial: ProgramTrial, outcome: TrialResult | NotTried, general: list[str], folder: Path) -> Mark:
    reason = trial.worded(outcome.reason)
    if isinstance(outcome, NotTried):
        if outcome.missed:
            return Mark(trial, undecided=reason)
        return Mark(trial, problems=[f"The lab could not play this trial. {reason}"])
    problems, ended = trial.problems(outcome) + general, outcome.settled or outcome.stuck
    undecided = "" if problems else outcome.missed or ("" if ended else reason or "The trial did not end.")
    return Mark(trial, outcome, problems, undecided, _in_short(outcome.output, folder))


def _refused(trial: ProgramTrial, refusal: BadInput, folder: Path) -> Mark:
    said, _, output = _in_short(str(refusal), folder).partition("\n")
    output = textwrap.dedent(output.removeprefix("The end of its output:\n"))
    return Mark(trial, problems=[trial.worded(said)], output=output)


def _syntax_error(answer: Mapping[str, str]) -> str:
    """It needs no cluster to find one."""
    for name, text in answer.items():
        try:
            if name.endswith(".py"):
                compile(text, name, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            return "".join(traceback.format_exception_only(error)).rstrip()
    return ""


def _unchecked_errors(answer: Mapping[str, str]) -> list[str]:
    """No trial makes `poll` return an error event, so this reads the source. `logging.error(text)` is no such check."""
    nodes = [node for name, text in answer.items() if name.endswith(".py") for node in ast.walk(ast.parse(text))]
    imported = (each for node in nodes if isinstance(node, ast.ImportFrom) for each in node.names)
    names = {each.name for each in imported} | {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    with_arguments = [node.func for node in nodes if isinstance(node, ast.Call) and (node.args or node.keywords)]
    errors = (node for node in nodes if isinstance(node, ast.Attribute) and node.attr == "error")
    if "Consumer" not in names or any(node not in with_arguments for node in errors):
        return []
    return ["The program never calls `message.error()`, so it would handle an error event as if it were a message."]


def _in_short(text: str, folder: Path) -> str:
    return text.replace(f"{folder}/", "")
