"""Everything that a program can be written against, as one fact on each line."""

import importlib
import inspect
import json
import re

import click
import yaml
from veilway_cli.root import cli
from veilway_platform.problems import Code
from veilway_platform.settings import Settings

from infra.tools import ROOT

MODULES = ["veilway", "veilway.calendars", "veilway.contacts", "veilway.photos", "veilway_edge"]


def surface():
    chart = yaml.safe_load((ROOT / "charts/veilway/values.yaml").read_text())
    yield from (f"chart {path}" for path, _ in leaves(chart))
    yield from (f"setting {name}" for name in Settings.model_fields)
    yield from (f"problem {code.value}" for code in Code)
    yield from _commands("veilway", cli)
    yield from _python()
    yield from _kotlin()


def leaves(value, path=""):
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from leaves(inner, f"{path}/{key}")
    else:
        yield path, value


def api(document):
    """Prose may change, and a list may grow. What a caller must send may not."""
    for path, value in leaves(document):
        if re.search(r"/(description|summary|title|version)$", path):
            continue
        if path.endswith("/parameters"):
            for one in value:
                yield from api({f"{path}/{one['name']}": one})
            yield f"{path} needs {[one['name'] for one in value if one.get('required')]}"
        elif path.endswith(("/enum", "/tags")):
            yield from (f"{path} {one}" for one in value)
        else:
            yield f"{path} {json.dumps(value, sort_keys=True)}"


def _commands(name, command):
    for parameter in command.params:
        yield from (f"command {name} {flag}" for flag in parameter.opts)
    yield f"command {name} needs {[one.name for one in command.params if one.required]}"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from _commands(f"{name} {inner}", command.get_command(context, inner))


def _python():
    for module in map(importlib.import_module, MODULES):
        own = [
            name
            for name, one in vars(module).items()
            if getattr(one, "__module__", "") == module.__name__
        ]
        for name in getattr(module, "__all__", own):
            if name[0] != "_":
                yield from _names(f"python {module.__name__}.{name}", getattr(module, name))


def _names(name, value):
    yield name
    is_class = inspect.isclass(value)
    call = value.__init__ if is_class else value
    if inspect.isfunction(call):
        parameters = inspect.signature(call).parameters.values()
        # Only a class of ours can give the arguments of some constructors.
        if not {"native", "inner"} & {one.name for one in parameters}:
            for at, one in enumerate(parameters):
                yield f"{name}({'' if one.kind is one.KEYWORD_ONLY else f'{at}: '}{one.name})"
            yield f"{name} needs {[one.name for one in parameters if one.default is one.empty]}"
    if is_class:
        yield from (
            f"{name} is {base.__name__}"
            for base in value.__mro__[1:]
            if issubclass(base, Exception)
        )
        inherited = {*dir(Exception), *dir(tuple), *dir(dict)}
        for member in {*dir(value), *getattr(value, "__annotations__", ())} - inherited:
            if member[0] != "_":
                yield from _names(f"{name}.{member}", getattr(value, member, None))


def _kotlin():
    declaration = r"public (?:\w+ )*?(?:class|fun|va[lr]|interface|typealias) (?:interface )?"
    declaration += r"([\w.<>]+)(\((?:[^()]|\([^()]*\))*\))?"
    for path in (ROOT / "mobile-sdk/kotlin/src/main/kotlin").rglob("*.kt"):
        for name, arguments in re.findall(declaration, path.read_text()):
            yield f"kotlin {name}"
            for at, one in enumerate(re.findall(r"(\w+): ", arguments)):
                yield f"kotlin {name}({at}: {one})"
