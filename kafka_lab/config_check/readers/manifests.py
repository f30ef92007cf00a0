"""YAML that describes a deployment: Compose, Kubernetes, Helm values and Strimzi."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import PurePath

from kafka_lab.config_check import unknown_keys
from kafka_lab.config_check.parts import ConfigEntry, Dropped, Environment, Keys, Part, label
from kafka_lab.config_check.readers import brokers, unsupported
from kafka_lab.config_check.sources import ConfigFile, Edit, adding_after, changing, setting_elsewhere
from kafka_lab.config_check.syntax.lines import VARIABLE, variable_name
from kafka_lab.config_check.syntax.trees import Tree
from kafka_lab.config_check.vocabulary import masked
from kafka_lab.errors import BadInput

_VARIABLES = ("environment", "env", "extraEnv", "extraEnvVars")
_FILE = r"[\w.-]*\.(properties|ya?ml|ini|conf|env|json)"
_KINDS = ("KafkaTopic", "Kafka", "ConfigMap")
_IRRELEVANT_KINDS = ("KafkaUser", "KafkaNodePool", "KafkaRebalance", "KafkaBridge", "StrimziPodSet")
_OBJECT_KEYS = ("apiVersion", "kind", "metadata", "spec", "status", "data", "stringData", "binaryData", "type")
_COMPOSE_KEYS = ("services", "version", "name", "volumes", "networks", "configs", "secrets", "include")
_FRAMEWORKS = ("spring", "mp", "quarkus")


def unlisted(tree: Tree) -> list[Tree]:
    """`kubectl get -o yaml` wraps its answer in a list."""
    return tree["items"].items if (tree["kind"].text or "").endswith("List") else [tree]


def is_manifest(tree: Tree) -> bool:
    return bool(tree["kind"].text and tree["apiVersion"].text) or _is_compose(tree) or _is_variables(tree)


def settings(tree: Tree) -> list[ConfigEntry]:
    """The leaves of an application's own YAML, under dotted names."""
    leaves = [(keys, leaf) for keys, leaf in tree.leaves() if keys] if tree.children else []
    return [
        leaf.entry(".".join(keys), tree.add)
        for keys, leaf in leaves
        if _is_application(tree) or not any(key.partition("[")[0] in _VARIABLES for key in keys)
    ]


def strimzi(tree: Tree) -> Iterator[Part]:
    spec, kind = tree["spec"], tree["kind"].text if _is_ours(tree) else None
    name = label(spec["topicName"].text or tree["metadata"]["name"].text, f"line-{tree.line}")
    if kind == "KafkaTopic":
        places = {"partitions": "partitions", "replication.factor": "replicas"}

        def add(key: str, value: str) -> Edit:
            return tree.add(("spec", places[key]) if key in places else ("spec", "config", key), value)

        configs = _configs(spec["config"], tree)
        warnings = list(unknown_keys.in_topic(configs, broker=False))
        warnings += [
            f"{tree.source.at(child.line)}: spec.{masked(key)} does nothing: a KafkaTopic's spec has topicName, "
            "partitions, replicas and config."
            for key, child in spec.children.items()
            if key not in ("topicName", "config", *places.values())
        ]
        entries = [entry for entry in configs if entry.key not in places]
        entries += [spec[at].entry(at, tree.add).passed_as(key) for key, at in places.items() if spec[at].node]
        yield Part("topic", name, entries, add, warnings=warnings)
    elif kind == "Kafka" and spec["kafka"].node:
        configs = _configs(spec["kafka"]["config"], tree)
        yield brokers.part(name, configs, lambda key, value: tree.add(("spec", "kafka", "config", key), value))


def environments(tree: Tree) -> Iterator[Environment]:
    name = label(tree["metadata"]["name"].text, tree.source.base)
    if _is_compose(tree):
        for service, body in tree["services"].children.items():
            yield _container(label(service, f"line-{body.line}"), body, body["environment"])
    elif tree["kind"].text == "ConfigMap":
        yield Environment(name, [entry for entry in _variables(tree["data"]) if not _holds_a_file(entry)])
    elif _is_variables(tree):
        yield Environment(name, _variables(tree))
    elif not _is_application(tree):
        yield from _containers(tree, name)


def files_in(tree: Tree) -> Iterator[ConfigFile]:
    """A ConfigMap's files, each where it stands, so that its lines keep their numbers."""
    for name, child in tree["data"].children.items() if tree["kind"].text == "ConfigMap" else ():
        if not re.fullmatch(_FILE, name):
            continue
        if inner := child.block(name):
            yield inner
        elif child.text:
            raise BadInput(
                f"{tree.source.at(child.line)}: the check reads a file in a ConfigMap only as a block that begins "
                "with |. Write it that way, or give the file by itself."
            )


def strays(tree: Tree) -> list[ConfigEntry]:
    """What stands beside a manifest's own keys. In a paste it is another file, with no `---` between the two."""
    own = _COMPOSE_KEYS if _is_compose(tree) else _OBJECT_KEYS if tree["kind"].text else tuple(tree.children)
    leaves = [(keys, leaf) for keys, leaf in tree.leaves() if keys and keys[0].partition("[")[0] not in own]
    leaves = [] if tree.items else [each for each in leaves if not each[0][0].startswith("x-")]
    return [leaf.entry(".".join(keys), tree.add) for keys, leaf in leaves]


def unread_kind(tree: Tree) -> Dropped | None:
    """A Kubernetes object that is about Kafka, and that the check does not read. A mistyped kind is refused."""
    kind, group = tree["kind"].text or "", (tree["apiVersion"].text or "").partition("/")[0]
    if not kind or not tree["apiVersion"].text or kind in _IRRELEVANT_KINDS or (kind in _KINDS and _is_ours(tree)):
        return None
    where = tree.source.at(tree["kind"].line)
    if re.fullmatch(r"Kafka(Connect(or)?|MirrorMaker2?)", kind):
        return unsupported.dropped(unsupported.CONNECT, where)
    near = get_close_matches(kind.lower(), [each.lower() for each in _KINDS], n=1, cutoff=0.8)
    shown = kind if re.fullmatch(r"[A-Za-z]{1,30}", kind) else "object"
    named = f"the kind {kind}" if shown == kind else "this kind"
    if _is_ours(tree) and (near or "strimzi" in group):
        hint = "".join(f" Did you mean {each}?" for each in _KINDS if each.lower() in near)
        raise BadInput(f"{where}: Kubernetes would refuse the file, because it does not know {named}.{hint}")
    if not re.search(r"(?i)kafka|topic", kind):
        return None
    why = (
        f"{where}: the check reads topics and clusters only in Strimzi's form, and this {shown} is another operator's."
    )
    return Dropped(f"line-{tree['kind'].line}", f"the {shown} at {where}", why)


def _is_ours(tree: Tree) -> bool:
    """Other operators have a KafkaTopic too, with other fields."""
    version = tree["apiVersion"].text or ""
    return "strimzi" in version or "." not in version


def _holds_a_file(entry: ConfigEntry) -> bool:
    return "\n" in (entry.value or "") or bool(re.fullmatch(_FILE, entry.name))


def _is_compose(tree: Tree) -> bool:
    services = tree["services"].children.values()
    return any(service[key].node for service in services for key in ("image", "build", "environment", "env_file"))


def _is_application(tree: Tree) -> bool:
    return any(key.partition(".")[0] in _FRAMEWORKS for key in tree.children)


def _is_variables(tree: Tree) -> bool:
    """A piece that was copied out of a Compose file or a manifest."""
    names = [*tree.children, *(item["name"].text or (item.text or "").partition("=")[0] for item in tree.items)]
    return bool(names) and all(re.fullmatch(VARIABLE, name) for name in names)


def _configs(config: Tree, root: Tree) -> list[ConfigEntry]:
    entries = [leaf.entry(".".join(keys), root.add) for keys, leaf in config.leaves() if keys]
    # kubectl prints large numbers as floats.
    whole = re.compile(r"\d\.\d{1,18}e\+\d\d")
    return [replace(e, value=str(int(float(e.value)))) if e.value and whole.fullmatch(e.value) else e for e in entries]


def _containers(tree: Tree, name: str) -> Iterator[Environment]:
    holders = [tree[key] for key in _VARIABLES if tree[key].children or tree[key].items]
    if holders or tree["envFrom"].items:
        yield from (_container(label(tree["name"].text, name), tree, each) for each in holders or [tree["env"]])
        return
    for key, child in tree.children.items():
        yield from _containers(child, name if key in ("spec", "template", "containers") else label(key, name))
    for item in tree.items:
        yield from _containers(item, name)


def _container(name: str, body: Tree, variables: Tree) -> Environment:
    files = [each.text or each["path"].text for each in body["env_file"].items or [body["env_file"]]]
    includes = [PurePath(file).name.lower() for file in files if file]
    includes += [each["configMapRef"]["name"].text or "" for each in body["envFrom"].items]
    image = body["image"].text or body["image"]["repository"].text or ""
    return Environment(name, _variables(variables), True, image, tuple(filter(None, includes)))


def _variables(tree: Tree) -> list[ConfigEntry]:
    entries, add_item = [], partial(_add_item, tree)
    for name, child in tree.children.items():
        entry = child.entry(name, lambda keys, value: tree.add((variable_name(keys),), f'"{value}"'), child.text)
        unset = child.text is None and not entry.value
        entries.append(replace(entry, value=None, why="its value comes from the shell") if unset else entry)
    for item in tree.items:
        if item["name"].text:
            entry = item["value"].entry(item["name"].text or "", add_item, item["value"].text)
            if item["value"].node is None:
                change = partial(setting_elsewhere, f"what {tree.source.at(item.line)} refers to", masked(entry.name))
                entry = replace(entry, value=None, why="it comes from another resource", line=item.line, change=change)
            entries.append(entry)
        elif item.text:
            name, equals, value = item.text.partition("=")
            entry = ConfigEntry(name, value, tree.source, item.line, partial(_change, item, name), add_item)
            entries.append(entry if equals else replace(entry, value=None, why="its value comes from the shell"))
    return [replace(entry, variable=True) for entry in entries]


def _change(item: Tree, name: str, value: str) -> Edit:
    return item.change(f"{name}={value}")


def _add_item(tree: Tree, keys: Keys, value: str) -> Edit:
    name, source, first = variable_name(keys), tree.source, tree.items[0]
    start = tree.node.start_mark.index
    if tree.node.flow_style:
        new = f'{{name: {name}, value: "{value}"}},' if first.children else f'"{name}={value}",'
        edit = changing(source, start + 1, start + 1, f"{new} ", new)
        return replace(edit, action="add", where=f"In {source.name}, add inside the brackets on line {edit.line}")
    line = source.line_at(first.node.start_mark.index)
    margin = " " * max(source.text[source.start_of(line) :].find("-"), 0)
    new = f'{margin}- name: {name}\n{margin}  value: "{value}"' if first.children else f"{margin}- {name}={value}"
    return adding_after(source, source.start_of(line - 1) if line > 1 else len(source.text), new)
