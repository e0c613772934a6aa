"""Prints each use of a name that Jedi traces to a function, a class, or a module's or a class's variable in the repo."""
import ast
import json
import os
import sys

import jedi

root = os.getcwd()
project = jedi.Project(root, sys_path=[os.path.join(root, "src"), root, *sys.path[1:]])


def is_symbol(name):
    if not str(name.module_path).startswith(root + os.sep) or name.line is None:
        return False
    if name.type in ("function", "class", "property"):
        return True
    if name.type not in ("statement", "instance"):
        return False
    before = name.get_line_code()[: name.column]
    return before.endswith("self.") or (name.parent().type in ("module", "class") and not before.endswith("."))


def first_assignment(name):
    """Jedi gives any assignment to an attribute, where the graph gives the first in its class."""
    classes = [
        node
        for node in ast.walk(ast.parse(name.module_path.read_text()))
        if isinstance(node, ast.ClassDef) and node.lineno <= name.line <= node.end_lineno
    ]
    if name.type != "statement" or not classes:
        return name.line
    targets = [
        node.lineno
        for node in ast.walk(classes[-1])
        if isinstance(getattr(node, "ctx", None), ast.Store)
        and ast.unparse(node) == ("self." + name.name if node.col_offset > classes[-1].col_offset + 4 else name.name)
    ]
    return min(targets, default=name.line)


for path in json.load(sys.stdin):
    script = jedi.Script(path=os.path.join(root, path), project=project)
    for name in script.get_names(all_scopes=True, definitions=True, references=True):
        if name.is_definition() and not name.get_line_code()[: name.column].endswith("."):
            continue
        try:
            found = script.goto(name.line, name.column, follow_imports=True)
        except Exception:
            continue
        # Where a package is not installed, it stops at the import.
        if not found or any("import " in one.description for one in found):
            continue
        targets = [
            f"{os.path.relpath(one.module_path, root)}:{line}"
            for one in found
            if is_symbol(one)
            for line in (one.line, first_assignment(one))
        ]
        if f"{path}:{name.line}" in targets[1::2] and name.is_definition():
            continue
        print(json.dumps({"path": path, "line": name.line, "name": name.name, "targets": targets}))
