import inspect
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import pytest

import kafka_lab as kl
from kafka_lab.api.metrics import Metrics
from kafka_lab.cli import app
from kafka_lab.course import Lesson
from kafka_lab.views.playground.base import RunView
from kafka_lab.views.playground.view import Playground


def called(name, function):
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return f"{name}{inspect.Signature([each for each in parameters if each.name != 'self'])}"


def surface():
    for thing in (*(getattr(kl, name) for name in kl.__all__), Lesson, Metrics, Playground):
        if not inspect.isclass(thing):
            yield called(thing.__name__, thing)
            continue
        for name, member in sorted((vars(thing) | (vars(RunView) if thing is Playground else {})).items()):
            if not name.startswith("_"):
                title, is_value = f"{thing.__name__}.{name}", isinstance(member, property | cached_property)
                yield title if is_value else called(title, getattr(thing, name))
    nested = {f"course {name}": each for name, each in app.commands["course"].commands.items()}
    for name, command in {"": app, **app.commands, **nested}.items():
        yield " ".join(f"kafka-lab {name}".split() + [option for each in command.params for option in each.opts])


def test_the_arguments_members_and_flags():
    """A line of that file may gain optional arguments. It may lose none."""
    assert list(surface()) == Path(__file__).with_name("public.txt").read_text().splitlines()


def test_the_public_names():
    """What is released has to keep working, so a name is added here on purpose."""
    classes = ["AppError", "BadInput", "Check", "Cluster", "Comparison", "CrashMap", "LabError", "LinkFault", "Report"]
    functions = ["check", "compare", "crash_map", "playground", "run", "start", "try_service"]
    assert sorted(kl.__all__) == dir(kl) == [*classes, "ServiceResult", *functions]
    assert all(getattr(kl, name).__name__ == name for name in kl.__all__)
    with pytest.raises(AttributeError):
        kl.nothing  # noqa: B018 (the look-up is the test)


def test_importing_the_package_loads_nothing_else():
    """Every worker process pays for this import."""
    code = "import sys; before = {*sys.modules}; import kafka_lab; print(*({*sys.modules} - before))"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names] == ["kafka_lab"]
