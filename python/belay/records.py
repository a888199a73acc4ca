"""A source's structs as Python classes."""

from __future__ import annotations

from typing import Any, ClassVar

# As the compiler describes it: "name" and "bytes", and "number", "points_to", "count" with "element", or "fields".
Type = dict[str, Any]


class Record:
    """Takes its fields in order or by name. One that is left out has its default from the source, or else zero."""

    described: ClassVar[Type]

    def __init__(self, *values: Any, **named: Any) -> None:
        fields = type(self).described["fields"]
        if len(values) > len(fields):
            raise TypeError(f"{type(self).__name__} has {len(fields)} fields, but got {len(values)} values")
        for field in fields:
            vars(self)[field["name"]] = _initial(field["type"], field.get("default"))
        for field, value in zip(fields, values):
            if field["name"] in named:
                raise TypeError(f"{type(self).__name__} got two values for {field['name']}")
            setattr(self, field["name"], value)
        for name, value in named.items():
            if name not in vars(self):
                raise TypeError(self._no_field(name))
            setattr(self, name, value)

    def _no_field(self, name: str) -> str:
        return f"{type(self).__name__} has no field {name}; its fields are {', '.join(vars(self))}"

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in vars(self):
            raise AttributeError(self._no_field(name))
        vars(self)[name] = value

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(self._no_field(name))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


_CLASSES: dict[str, type[Record]] = {}


def class_of(described: Type) -> type[Record]:
    key = repr(described)
    if key not in _CLASSES:
        _CLASSES[key] = type(described["name"], (Record,), {"described": described})
    return _CLASSES[key]


def _initial(described: Type, default: Any) -> Any:
    if "fields" in described:
        parts = zip(described["fields"], default or ())
        return class_of(described)(*(_initial(field["type"], part) for field, part in parts))
    if "element" in described:
        return [_initial(described["element"], part) for part in default or [None] * described["count"]]
    if "number" in described:
        # The compiler writes a float as text.
        return float(default) if isinstance(default, str) else default or 0
    return None if "points_to" in described else bytes(described["bytes"])
