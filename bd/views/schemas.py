"""The JSON Schema of a result, derived from its type by the rule that `json_text` prints it by."""

from __future__ import annotations

import ast
import inspect
import operator
import sys
import types
import typing
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Annotated, Any, Literal, NotRequired, Required, get_args, get_origin

from pydantic import Field, TypeAdapter, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from bd.text.jsonl import Json

_completed: set[str] = set()


def hints(owner: Any) -> dict[str, Any]:
    """The annotations of a class or function, with the names that its module imports only for type checkers."""
    for source in getattr(owner, "__annotations__", {}).values():
        _import_type_names(getattr(source, "__forward_module__", None) or owner.__module__)
    return typing.get_type_hints(owner, include_extras=True)


def _import_type_names(name: str) -> None:
    """Everyday commands must not pay for loading a type, so many are imported under `if TYPE_CHECKING`."""
    if name not in _completed:
        _completed.add(name)
        module = sys.modules[name]
        for node in ast.parse(inspect.getsource(module)).body:
            if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
                exec(compile(ast.Module(node.body, []), name, "exec"), vars(module))


def alternatives(kind: Any) -> list[Any]:
    return list(get_args(kind)) if get_origin(kind) in (typing.Union, types.UnionType) else [kind]


class _Models:
    """Turns types into those that pydantic knows. It would take a NamedTuple for an array, and refuse a TypedDict."""

    def __init__(self) -> None:
        self._made: dict[object, Any] = {}

    def of(self, kind: Any, given: Mapping[Any, Any] = {}) -> Any:
        """`given` has the types that stand for the variables of a generic class."""
        origin, arguments = get_origin(kind), get_args(kind)
        if kind in given:
            return given[kind]
        if origin is Annotated:  # either a format, or the class whose fields a dict has
            mark = arguments[1]
            return Annotated[str, Field(json_schema_extra={"format": mark})] if isinstance(mark, str) else self.of(mark)
        if origin in (Required, NotRequired):
            return self.of(arguments[0], given)
        if origin in (typing.Union, types.UnionType):
            return reduce(operator.or_, (self.of(option, given) for option in arguments))
        if origin in (list, Sequence):
            return types.GenericAlias(list, self.of(arguments[0], given))
        if origin in (dict, Mapping):
            return types.GenericAlias(dict, (str, self.of(arguments[1], given)))
        if origin is Literal or not (origin or kind).__module__.startswith("bd."):
            return kind
        if kind not in self._made:
            self._made[kind] = self._model(origin or kind, [self.of(argument, given) for argument in arguments])
        return self._made[kind]

    def _model(self, cls: Any, arguments: list[Any]) -> Any:
        if hasattr(cls, "to_json") and typing.is_typeddict(printed := hints(cls.to_json)["return"]):
            return self.of(printed)
        given = dict(zip(getattr(cls, "__parameters__", ()), arguments, strict=True))
        fields: dict[str, Any] = {}
        for name, kind in hints(cls).items():
            is_required = name in getattr(cls, "__required_keys__", (name,)) and get_origin(kind) is not NotRequired
            is_required = is_required or get_origin(kind) is Required
            # By alias, since pydantic keeps names such as `schema` for itself.
            fields[f"field_{name}"] = (self.of(kind, given), Field(... if is_required else None, alias=name))
        doc = vars(cls).get("__doc__") or ""
        described = None if doc.startswith(f"{cls.__name__}(") else inspect.cleandoc(doc) or None
        return create_model(cls.__name__.removesuffix("Json"), __doc__=described, **fields)


class _WithoutDefaults(GenerateJsonSchema):
    """A default only marks a field as optional, and a field's title only repeats its name."""

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schemas(kinds: Mapping[str, Sequence[Any]]) -> dict[str, Json]:
    """For each name, the schema of a value that is of any of its types."""
    models, schemas = _Models(), {}
    for name, options in kinds.items():
        adapter = TypeAdapter(reduce(operator.or_, map(models.of, options)))
        schemas[name] = {"$schema": GenerateJsonSchema.schema_dialect} | adapter.json_schema(
            schema_generator=_WithoutDefaults
        )
    return schemas
