"""The values of Bitnami's Kafka chart: the brokers' settings, and the topics that its provisioning job creates."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kafka_lab.config_check.parts import ConfigEntry, Part, Presets, adding, label, limit_clients
from kafka_lab.config_check.readers import brokers
from kafka_lab.config_check.sources import Edit, setting_elsewhere
from kafka_lab.config_check.syntax import lines
from kafka_lab.config_check.syntax.trees import Tree, documents

_ROLES = ("controller", "broker")
_ONLY_THE_CHART: tuple[str, ...] = ("overrideConfiguration", "extraConfigYaml", "defaultReplicationFactor", "kraft")
_ONLY_THE_CHART += ("offsetsTopicReplicationFactor", "autoCreateTopicsEnable", "deleteTopicEnable")
_READ = (
    "config",
    "extraConfig",
    "extraConfigYaml",
    "overrideConfiguration",
    "secretConfig",
    "extraEnvVars",
    "defaultReplicationFactor",
)
_OF_A_TOPIC = (
    ("partitions", "partitions", "numPartitions"),
    ("replication.factor", "replicationFactor", "replicationFactor"),
)
"""Kafka's name, the key of one topic, and the key for all of the job's topics."""
_CHANGED = "the chart passes it to the brokers only up to its version 23"


def values_in(tree: Tree) -> Tree | None:
    """The chart's values. Another chart has them under `kafka`, and Flux and Argo CD have them in a manifest."""
    argo = tree["spec"]["source"]["helm"]
    block = argo["values"].block("")
    places = [tree, tree["kafka"], tree["spec"]["values"], argo["valuesObject"], *(documents(block) if block else ())]
    return next((each for each in places if _is_values(each)), None)


def read(values: Tree) -> Iterator[Part]:
    only_brokers = values["controller"]["controllerOnly"].typed == "true"
    has_brokers = only_brokers or values["broker"]["replicaCount"].typed not in (None, "0")
    if not has_brokers or (not only_brokers and values["controller"]["replicaCount"].typed != "0"):
        yield _broker(values, "controller")
    if has_brokers:
        yield _broker(values, "broker")
    if values["provisioning"]["enabled"].typed == "true":
        limit_clients(values["provisioning"]["topics"].items, "the provisioning job")
        yield from (_topic(values["provisioning"], each) for each in values["provisioning"]["topics"].items)


def lines_read(values: Tree) -> set[int]:
    """The lines of the keys that this reads or knows to be overridden, and the first line of the values."""
    holders = (values, *(values[role] for role in _ROLES))
    trees = [holder[key] for holder in holders for key in _READ] + [values["provisioning"]["topics"]]
    return {values.line, *values["provisioning"]["replicationFactor"].span, *(n for each in trees for n in each.span)}


def _is_values(tree: Tree) -> bool:
    holders = [tree, *(tree[role] for role in _ROLES)]
    if any(holder[key].node for holder in holders for key in _ONLY_THE_CHART):
        return True
    if tree["provisioning"]["topics"].node or tree["controller"]["controllerOnly"].node:
        return True
    if tree["controller"]["replicaCount"].node and (tree["listeners"]["client"].node or tree["broker"].node):
        return True
    texts = [holder[key].text or "" for holder in holders for key in ("config", "extraConfig")]
    is_chart = any(holder[key].node for holder in holders for key in ("replicaCount", "extraConfig"))
    return is_chart and any(key in text for text in texts for key in ("replication.factor", "min.insync", "unclean."))


def _broker(values: Tree, role: str) -> Part:
    """A later entry wins, in the order in which the chart writes server.properties."""
    holders = (values, values[role])
    whole = _settings(values[role]["config"]) or _settings(values["config"])
    entries = list(whole)
    is_newer = any(values[key].node for key in (*_ROLES, "extraConfig", "extraConfigYaml", "overrideConfiguration"))
    if not whole:
        old = [values["defaultReplicationFactor"]] if values["defaultReplicationFactor"].node else []
        entries += [
            each.entry("defaultReplicationFactor", values.add).passed_as("default.replication.factor") for each in old
        ]
        entries += [each for holder in holders for each in _variables(holder)]
        if is_newer or not (old or values["replicaCount"].node):
            entries = [replace(each, value=None, why=_CHANGED) for each in entries]
        entries += [
            each for key in ("extraConfig", "extraConfigYaml") for holder in holders for each in _settings(holder[key])
        ]
    elsewhere = any(holder["existingConfigmap"].text for holder in holders)
    overrides = [each for holder in holders for each in _settings(holder["overrideConfiguration"])]
    entries = [] if elsewhere else entries + overrides
    entries += [each for holder in holders for each in _settings(holder["secretConfig"])]

    def add(key: str, value: str) -> Edit:
        beside = next((each for each in reversed(entries) if each.name == each.key), None)
        return adding(beside)(key, value) if beside else values.add(("overrideConfiguration", key), value)

    broker = brokers.part(role, entries, add)
    if elsewhere or any(holder["existingSecretConfig"].text for holder in holders):
        broker.why_partial = "the chart takes the brokers' settings from a ConfigMap or a Secret"
    return broker


def _settings(tree: Tree) -> list[ConfigEntry]:
    """A mapping, or a block of text with properties or YAML."""
    if inner := tree.block(""):
        if "=" in inner.text:
            return [entry for entries in lines.properties(inner) for entry in entries]
        tree = next(iter(documents(inner)), tree)
    elif "=" in (tree.text or ""):
        pairs = (each.strip().partition("=") for each in (tree.text or "").split("\n"))
        change = partial(setting_elsewhere, f"the text at {tree.source.at(tree.line)}")
        return [ConfigEntry(key, value, tree.source, tree.line, partial(change, key)) for key, _, value in pairs]
    return [leaf.entry(".".join(keys), tree.add) for keys, leaf in tree.leaves() if keys]


def _variables(holder: Tree) -> Iterator[ConfigEntry]:
    for item in holder["extraEnvVars"].items:
        name = item["name"].text or ""
        if name.startswith("KAFKA_CFG_") and item["value"].node:
            yield item["value"].entry(name, holder.add).passed_as(brokers.key_of(name))


def _topic(provisioning: Tree, topic: Tree) -> Part:
    """The job always passes a replication factor, so the brokers' default never counts."""
    entries = _settings(topic["config"])
    for key, own, common in _OF_A_TOPIC:
        found = [each for each in (provisioning[common], topic[own]) if each.typed not in (None, "0")]
        entries += [each.entry(own, topic.add).passed_as(key) for each in found[-1:]]

    def add(key: str, value: str) -> Edit:
        return topic.add(("replicationFactor",) if key == "replication.factor" else ("config", key), value)

    name = label(topic["name"].text, f"line-{topic.line}")
    presets: Presets = dict.fromkeys(("partitions", "replication.factor"), ("1", "the default of the chart's job"))
    return Part("topic", name, entries, add, presets=presets, created_by="the chart's provisioning job")
