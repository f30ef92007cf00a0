"""Which syntax a text is written in."""

import re
from typing import Literal

from kafka_lab.config_check.sources import ConfigFile
from kafka_lab.config_check.syntax import trees
from kafka_lab.config_check.syntax.lines import VARIABLE
from kafka_lab.errors import BadInput

Form = Literal["python", "log", "describe", "command", "yaml", "ini", "env", "properties"]
TRY_IT = "`kafka-lab try` tests the running service itself, in any language (docs/services.md)."
PYTHON = re.compile(
    r"(?m)^(import \w|from [\w.]+ import |(async )?def \w+\()"
    r"|^ *[\w.]+(: [\w\[\], ]+)? = (\{(?!\{)|dict\(|[\w.]*(Produc|Consum)er\()"
)
SECTION = re.compile(r"(?m)^ *\[[\w .:-]+\] *([#;].*)?$")

_ENDINGS: dict[str, Form] = {"yml": "yaml", "yaml": "yaml", "json": "yaml", "ini": "ini", "env": "env", "py": "python"}
_UNREAD = "java kt kts scala groovy clj go js mjs cjs ts cs fs rb rs php c cc cpp ex exs tf tfvars hcl xml toml ipynb"
_OTHER_CODE = re.compile(
    r"(?m)^[^#\n]{0,200}(\.(put|setProperty|set)\( *(\"|\w+Config\.)|kafka\.ConfigMap\{)"
    r"|^[^#\n]{0,200}\bnew \w*(Kafka|Producer|Consumer)\w*(<|\(| ?\{|$)"
    r"""|^ *[\w.-]+( +"[\w.-]+"){0,2} \{ *$|^package \w|^(using|import) [\w.*]+;"""
    r"|^ *(const|let|var) .*= |^<\?(xml|php)"
)


def refuse_if_unread(source: ConfigFile) -> None:
    """Source code of other languages, Terraform and HOCON."""
    by_content = source.ending not in (*_ENDINGS, "properties", "sh") and not source.base.startswith(".env.")
    is_manifest = re.search(r"(?m)^ *(apiVersion|services):", source.text)  # It may hold files of any form.
    if source.ending in _UNREAD.split() or (by_content and not is_manifest and _OTHER_CODE.search(source.text)):
        raise BadInput(
            f"{source.name} is in a form that the check does not read. {TRY_IT} "
            "From a JVM service, the check also reads the `ProducerConfig values:` lines of the log."
        )


def form_of(source: ConfigFile) -> Form:
    """By its name where that shows it, and otherwise by what most of its lines look like."""
    text, ending = source.text, source.ending
    refuse_if_unread(source)
    if ending in _ENDINGS:
        return _ENDINGS[ending]
    if source.base.startswith(".env.") or ending == "sh":
        return "env"
    if ending != "properties" and (trees.is_json(text) or re.search(r"(?m)^apiVersion: ", text)):
        return "yaml"
    if ending != "properties" and PYTHON.search(text):
        return "python"
    if SECTION.search(text):
        return "ini"
    if ending == "properties":
        return "properties"
    variables = len(re.findall(rf"(?m)^[ \t]*(export +)?{VARIABLE} ?=", text))
    pairs = len(re.findall(r"(?m)^[ \t]*(export +)?[\w.%,\[\]-]+[ \t]*=", text))
    nested = len(re.findall(r"""(?m)^[ \t]*(- |["']?[\w.%-]+["']?:(\s|$))""", text))
    if nested and not re.search(r"(?m)^[\w.%,\[\]-]+[ \t]*=", text) and (nested > pairs or "|" in text):
        return "yaml"
    return "env" if variables * 2 > pairs else "properties"
