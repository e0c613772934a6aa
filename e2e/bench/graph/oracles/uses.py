"""Prints each use of a name that Jedi traces to a function, a class, or a module's or a class's variable in the repo."""
import json
import os
import sys

import jedi

root = os.getcwd()
project = jedi.Project(root, added_sys_path=[os.path.join(root, "src")])


def is_symbol(name):
    if not str(name.module_path).startswith(root + os.sep) or name.line is None:
        return False
    if name.type in ("function", "class", "property"):
        return True
    if name.type != "statement":
        return False
    before = name.get_line_code()[: name.column]
    return before.endswith("self.") or (name.parent().type in ("module", "class") and not before.endswith("."))


for path in json.load(sys.stdin):
    script = jedi.Script(path=os.path.join(root, path), project=project)
    for name in script.get_names(all_scopes=True, definitions=False, references=True):
        try:
            found = script.goto(name.line, name.column, follow_imports=True)
        except Exception:
            continue
        places = [f"{os.path.relpath(one.module_path, root)}:{one.line}" for one in found if is_symbol(one)]
        if found:
            print(json.dumps({"path": path, "line": name.line, "column": name.column, "name": name.name, "targets": places}))
