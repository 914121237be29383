"""From TOML tables to frozen dataclasses. A key that does not fit is refused by its name."""

import difflib
import json
import math
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from rstcli.core.errors import UsageError

T = TypeVar("T")


@dataclass(frozen=True)
class Range:
    least: float
    most: float = math.inf

    def __str__(self) -> str:
        return f"at least {self.least}" if self.most == math.inf else f"from {self.least} to {self.most}"


Count = Annotated[int, Range(0)]
Size = Annotated[int, Range(1)]
Amount = Annotated[float, Range(0)]
Share = Annotated[float, Range(0, 1)]

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


def from_table(kind: type[T], table: Mapping[str, Any], prefix: str = "", beside: type | None = None) -> T:
    """Fields may be bool, int, float, str, a Literal, `tuple[X, ...]`, `X | None`, one of the ranges above,
    or another dataclass, which is a section. A rule across fields is a UsageError from `__post_init__`.

    `beside` is a dataclass that took its own keys from the same table.
    """
    assert is_dataclass(kind)
    types = get_type_hints(kind, include_extras=True)
    for key in table:
        if key not in types:
            known = [*get_type_hints(beside), *types] if beside else list(types)
            near = difflib.get_close_matches(key, known, 1)
            remedy = f"did you mean {prefix}{near[0]}?" if near else f"choose from {', '.join(known)}"
            raise UsageError(f"unknown key {prefix}{key}; {remedy}")
    values = {}
    for field in fields(kind):
        name, expected = prefix + field.name, types[field.name]
        if field.name in table or is_dataclass(expected):
            values[field.name] = _checked(name, table.get(field.name, {}), expected)
        elif field.default is MISSING and field.default_factory is MISSING:
            raise UsageError(f"the key {name} is missing; add it, or give --set {name}=VALUE")
    return kind(**values)


def _checked(name: str, value: Any, kind: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):  # TOML has no null, so None can only be a default
        return _checked(name, value, next(each for each in arguments if each is not NoneType))
    if origin is Annotated:
        number, limits = _checked(name, value, arguments[0]), arguments[1]
        _require(limits.least <= number <= limits.most, name, value, str(limits))
        return number
    if origin is Literal:
        _require(value in arguments, name, value, f"one of {', '.join(map(str, arguments))}")
        return value
    if origin is tuple:
        _require(isinstance(value, list), name, value, "a list")
        return tuple(_checked(name, item, arguments[0]) for item in value)
    if isinstance(kind, type) and is_dataclass(kind):
        _require(isinstance(value, dict), name, value, f"a section, [{name}]")
        return from_table(kind, value, f"{name}.")
    if kind is float:
        _require(type(value) in (int, float) and math.isfinite(value), name, value, _KINDS[float])
        return float(value)
    _require(type(value) is kind, name, value, _KINDS[kind])
    return value


def _require(holds: bool, name: str, value: Any, expected: str) -> None:
    if not holds:
        raise UsageError(f"{name} is {json.dumps(value, default=str)[:60]}, but must be {expected}")
