"""The code on a page for a mentor: all that the learner wrote for the app, from whichever cell."""

import pytest
from IPython.core.interactiveshell import InteractiveShell

from kafka_lab.course.app_source import source_with_helpers

CELLS = [
    "def is_new(id):\n    return 'an older attempt'",
    "TRIES = 3\nTOKEN = 'a secret'",
    """
import functools
import json
from dataclasses import dataclass

SQL = "insert or ignore into seen values (?)"
%time unused = 1

def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments)
    return wrapper

@logged
def is_new(id):
    return SQL, TRIES, TOKEN

@dataclass
class Biller:
    process: object

    def bill(self, message):
        return is_new(json.loads(message.value())["id"])

def never_called():
    pass
""",
    "def billing(consumer, process):\n    return [Biller(process).bill(each) for each in consumer.consume()]",
    "app = functools.partial(billing)",
]


@pytest.fixture
def shell(tmp_path):
    shell = InteractiveShell(ipython_dir=str(tmp_path))
    for cell in CELLS:
        shell.run_cell(cell).raise_error()
    yield shell
    shell.cleanup()


def test_helpers_classes_and_constants_come_with_the_app(shell):
    source = source_with_helpers(shell.user_ns["app"])
    for part in (
        "def billing",
        "class Biller",
        "@logged\ndef is_new",
        "def logged",
        "SQL = ",
        "TRIES = 3",
        "import json",
    ):
        assert source.count(part) == 1, part
    for part in ("an older attempt", "a secret", "never_called", "unused"):
        assert part not in source
    compile(source, "the page", "exec")


def test_code_with_no_source_is_named():
    names = {}
    exec("def billing(consumer, process): pass", names)
    assert source_with_helpers(names["billing"]) == "# Python kept no source of billing."
