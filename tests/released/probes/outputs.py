"""The keys that `bd schema` promises, by their path from the output, `$`. `[]` is any item, and `.*` any key."""

from collections import defaultdict


def probe(world):
    return surface_of(world.folder("anywhere").json("schema"))


def surface_of(schemas):
    surface = defaultdict(list)
    for name, schema in schemas.items():
        surface[name].append(_Walk(schema, surface, name).describe("$", schema, "", ()))
    return dict(surface)


def alternatives(schema, document, followed=()):
    """Each plain schema that this one allows, with the references that led to it. A cycle is followed once."""
    if reference := schema.get("$ref"):
        if reference not in followed:
            yield from alternatives(document["$defs"][reference.split("/")[-1]], document, (*followed, reference))
    elif options := schema.get("anyOf") or schema.get("oneOf"):
        for option in options:
            yield from alternatives(option, document, followed)
    else:
        yield schema, followed


def types_of(schema):
    kind = schema.get("type", "any")
    return {kind} if isinstance(kind, str) else set(kind)


def choices_of(schema):
    return {f"={value}" for value in ([schema["const"]] if "const" in schema else schema.get("enum", ()))}


class _Walk:
    def __init__(self, document, surface, name):
        self._document = document
        self._surface = surface
        self._name = name

    def describe(self, key, schema, parent, followed):
        """The traits of a key and of its items. The objects among them become subjects of their own."""
        options = list(alternatives(schema, self._document, followed))
        types = {kind for option, _ in options for kind in types_of(option)}
        traits = {choice for option, _ in options for choice in choices_of(option)}
        if types and "any" not in types:
            traits.add("is " + "|".join(sorted(types)))
        shape = {key: traits}
        for suffix, keyword in (("[]", "items"), (".*", "additionalProperties")):
            if inner := [(option[keyword], way) for option, way in options if isinstance(option.get(keyword), dict)]:
                ways = tuple(reference for _, way in inner for reference in way)
                shape |= self.describe(key + suffix, {"anyOf": [item for item, _ in inner]}, parent, ways)
        for option, way in options:
            if "properties" in option:
                self._add_object(option, parent + key, way)
        return shape

    def _add_object(self, schema, path, followed):
        shape = {}
        for key, value in schema["properties"].items():
            shape |= self.describe(key, value, f"{path}.", followed)
            if key in schema.get("required", ()):
                shape[key].add("always")
        self._surface[f"{self._name} {path}"].append(shape)
