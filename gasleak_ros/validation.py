"""Reads users' YAML and turns what is wrong with it into one sentence."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from gasleak_ros.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


def nearest_hint(name: str, known: Iterable[str]) -> str:
    names = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(names)}"


def read_yaml_mapping(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict | None):
        raise InputError(f"{path} must hold 'name: value' lines")
    return content or {}


def validated(model: type[Model], values: Mapping[str, Any], what: str) -> Model:
    """Build `model`, or raise an InputError that names each bad value as a `what`."""
    for name in values:
        if name not in model.model_fields:
            hint = nearest_hint(str(name), model.model_fields)
            raise InputError(f"unknown {what} '{name}'; {hint}")
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = []
        for fault in error.errors():
            name = str(fault["loc"][0])
            given = f" is {values[name]!r}" if name in values else ""
            problems.append(f"{what} '{name}'{given}: {fault['msg'].lower()}")
        raise InputError("; ".join(problems)) from error
