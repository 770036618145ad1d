"""Error codes, read from the source: each literal that is given to a parameter or a variable with a code's name."""

import ast
from collections import defaultdict

from tests.support import PROJECT


def probe(world):
    return {"error codes": [{code: set() for code in codes_in(PROJECT / "bd")}]}


def codes_in(folder):
    nodes = [node for path in folder.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    signatures = defaultdict(list)
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            signatures[node.name].append([argument.arg for argument in node.args.args])
    bindings = (binding for node in nodes for binding in _bindings(node, signatures))
    return {code for name, value in bindings if _names_a_code(name) for code in _literals(value)}


def _names_a_code(name):
    # `unknown` is the code with which an unknown agent is refused.
    return name in ("code", "unknown") or name.endswith("_code")


def _bindings(node, signatures):
    """Each name to which this node gives a value, with that value."""
    if isinstance(node, ast.Call):
        yield from ((keyword.arg or "", keyword.value) for keyword in node.keywords)
        for names in signatures.get(_name(node.func), ()):
            yield from zip([name for name in names if name not in ("self", "cls")], node.args, strict=False)
    elif isinstance(node, ast.arguments):
        positional = zip(reversed(node.args), reversed(node.defaults), strict=False)
        for argument, default in (*positional, *zip(node.kwonlyargs, node.kw_defaults, strict=True)):
            yield argument.arg, default
    elif isinstance(node, ast.AnnAssign):
        yield _name(node.target), node.value
    elif isinstance(node, ast.Assign):
        for target in node.targets:
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                yield from zip(map(_name, target.elts), node.value.elts, strict=False)
            else:
                yield _name(target), node.value


def _name(node):
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _literals(node):
    if isinstance(node, ast.IfExp):
        return _literals(node.body) + _literals(node.orelse)
    if isinstance(node, ast.BoolOp):
        return [text for value in node.values for text in _literals(value)]
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
        return [node.value]
    return []
