"""The API of the installed confluent-kafka, read from the library, and a wrapper that notes which parts are called."""

import ast
import json
import re
from functools import cache, partial
from pathlib import Path

import confluent_kafka

PROTOCOLS = ("__len__", "__bool__", "__enter__", "__exit__")
REQUIRED = object()


@cache
def api(name):
    """For each method of the compiled class, its parameters in order, with their defaults. `...` is one not given."""
    stubs = ast.parse(Path(confluent_kafka.__file__).with_name("cimpl.pyi").read_text())
    (stub,) = (node for node in stubs.body if isinstance(node, ast.ClassDef) and node.name == name)
    functions = [node for node in stub.body if isinstance(node, ast.FunctionDef)]
    methods = {}
    for method, compiled in vars(getattr(confluent_kafka, name)).items():
        if method.startswith("_") and method not in PROTOCOLS:
            continue
        overloads = [function.args for function in functions if function.name == method]
        documented = _documented(compiled.__doc__ or "")
        # Overloads do not give an order, and the documentation leaves out aliases.
        parameters = _stubbed(overloads[0]) if len(overloads) == 1 else dict.fromkeys(documented, ...)
        keywords = [argument.arg for overload in overloads for argument in overload.kwonlyargs]
        methods[method] = parameters | {each: ... for each in [*documented, *keywords] if each not in parameters}
    return methods


def _stubbed(arguments):
    names = [argument.arg for argument in arguments.args[1:]]
    defaults = [ast.literal_eval(default) for default in arguments.defaults]
    return dict(zip(names, [REQUIRED] * (len(names) - len(defaults)) + defaults, strict=True))


def _documented(docstring):
    signature = re.search(r"py:function::? \w+\((.*)\)", docstring)
    return re.findall(r"(?:^|,)[\s\[]*(\w+)", signature[1]) if signature else []


def parts(name):
    """`produce`, `produce(topic)`, `produce(value)` and so on."""
    methods = api(name)
    return set(methods) | {f"{method}({parameter})" for method in methods for parameter in methods[method]}


class Watched:
    """Passes each call on, and writes to a file the parts of the API that it used, if it returned or was refused."""

    def __init__(self, real, name, file):
        self._real, self._name, self._file = real, name, file

    def __getattr__(self, method):
        return partial(self._call, method)

    def __len__(self):
        return self._call("__len__")

    def __bool__(self):
        return self._call("__bool__")

    def __enter__(self):
        assert self._call("__enter__") is self._real
        return self

    def __exit__(self, *exception):
        return self._call("__exit__", *exception)

    def _call(self, method, /, *arguments, **options):
        given = [*list(api(self._name)[method])[: len(arguments)], *options]
        used = [method, *(f"{method}({parameter})" for parameter in given)]
        try:
            result = getattr(self._real, method)(*arguments, **options)
        except NotImplementedError as refusal:
            assert f"The Java client has no {method}()" in str(refusal)
            self._note(used, refused=method)
            return None
        self._note(used)
        return result

    def _note(self, used, refused=None):
        with self._file.open("a") as file:
            print(json.dumps({"class": self._name, "used": used, "refused": refused}), file=file)


def noted(file, name):
    """The parts of a class that were never used, and the methods that were refused."""
    calls = [call for call in map(json.loads, file.read_text().splitlines()) if call["class"] == name]
    unused = parts(name) - {part for call in calls for part in call["used"]}
    return unused, {call["refused"] for call in calls if call["refused"]}
