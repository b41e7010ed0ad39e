"""Add an answer group to a lab's catalogue, so that later students get its hint at once."""

import ast
import keyword
import re
import textwrap
from pathlib import Path

from autograder.analysis.answers import parse_code
from autograder.errors import UserError
from autograder.storage import write_atomically

CATALOGUE_IMPORT = "from autograder.catalogue import mistake\n"
MAX_NAME_WORD_COUNT = 5


def append_catalogue_entry(path: Path, question: str, source: str, hint: str) -> str:
    """Append a `@mistake` whose body is `source` to the file at `path`. Returns its name.

    The body is regenerated from its syntax tree, so it cannot leave the function, which is never
    called, and it loses the student's comments.
    """
    if (tree := parse_code(source)) is None or not tree.body:
        raise UserError("This answer has a syntax error, so it cannot be a catalogue entry.")
    text = path.read_text(encoding="utf-8") if path.is_file() else ""
    words = re.findall(r"[a-z0-9]+", hint.lower())[:MAX_NAME_WORD_COUNT]
    name = re.sub(r"\W", "_", "_".join([question, *words]))
    while keyword.iskeyword(name) or re.search(rf"\b{name}\b", text):
        name += "_2"
    template = ast.parse(f"@mistake({question!r})\ndef {name}(): pass")
    (function,) = template.body
    assert isinstance(function, ast.FunctionDef)
    docstring = "\n    ".join(textwrap.wrap(hint, 90, break_long_words=False))
    function.body = [ast.Expr(ast.Constant(docstring)), *tree.body]
    entry = ast.unparse(template)
    if ast.unparse(tree) in _list_entry_bodies(text):
        raise UserError(f"{path.name} already has an entry with this code.")
    if not re.search(r"^from autograder\.catalogue import .*\bmistake\b", text, re.MULTILINE):
        entry = f"{CATALOGUE_IMPORT}\n\n{entry}"
    updated = f"{text.rstrip()}\n\n\n{entry}\n".lstrip()
    try:
        compile(updated, path.name, "exec")
    except SyntaxError as error:
        raise UserError(f"This answer cannot be a catalogue entry: {error.msg}.") from None
    write_atomically(path, updated.encode())
    return name


def _list_entry_bodies(catalogue: str) -> list[str]:
    tree = parse_code(catalogue)
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)] if tree else []
    return [ast.unparse(ast.Module(function.body[1:])) for function in functions]
