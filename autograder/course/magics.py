"""Make a notebook's cell parseable as Python."""

import ast
import re

MAGIC = re.compile(r"^(\s*)[%!].*", re.MULTILINE)  # IPython's magics and shell escapes


def mask_magics(source: str) -> str:
    """`source` if it is valid Python, or else with `pass` for each line that is a magic."""
    if MAGIC.search(source):
        try:
            ast.parse(source)
        except SyntaxError:
            return MAGIC.sub(r"\1pass", source)
    return source
