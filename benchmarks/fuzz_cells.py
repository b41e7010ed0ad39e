"""Coverage-guided fuzzing of the cell parser and its error recovery, with atheris.

    uv run --no-project --python 3.14 --with atheris --with ipython \\
        env PYTHONPATH=. python benchmarks/fuzz_cells.py -max_total_time=180

atheris has no wheel for Python 3.15. Any exception is a finding. So is a statement that recovery
finds in another form than Python's own parser, and an input that takes over `TIMEOUT_SECONDS`.
"""

import ast
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
from IPython.core.inputtransformer2 import TransformerManager

with atheris.instrument_imports(include=["neuronkit.runtime.cell_parser"]):
    from neuronkit.runtime import cell_parser

TIMEOUT_SECONDS = 5
SEED_CELLS = (
    "%%capture out\n%%time\nimport a, b\nx = !ls\n%timeit -o f(1)\nlen?",
    '@d(\n1)\n@e\nasync def f(x):\n    """a\nb = 1\n"""\n    return x +\nprint(f(1)',
    'x = [\n1,\n]\nfinally it\'s done\nif x:\n  y = f"{d["k"]}"\nelse:\n  y = 1 + \\\n2 # (',
    "    a, b = 1, 2\r\n    class A: pass\n     c: int = (\n)",
)
TRANSFORM = TransformerManager().transform_cell


def parse_block(block: str, line: int) -> list[ast.stmt]:
    return cell_parser.parse_block(block, line, TRANSFORM)


def check_cell(data: bytes) -> None:
    source = cell_parser.normalize_newlines(data.decode(errors="surrogateescape"))
    body, _ = cell_parser.strip_wrapping_magics(source)
    items = list(cell_parser.parse_by_block(body, parse_block))
    try:
        expected = ast.parse(body).body
    except SyntaxError, ValueError, MemoryError, RecursionError:
        return
    actual = [ast.dump(item) if isinstance(item, ast.stmt) else item for item in items]
    assert actual == list(map(ast.dump, expected)), body


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as corpus_directory:
        for index, cell in enumerate(SEED_CELLS):
            Path(corpus_directory, str(index)).write_text(cell, encoding="utf-8")
        options = [f"-timeout={TIMEOUT_SECONDS}", "-max_len=600", corpus_directory]
        atheris.Setup([*sys.argv, *options], check_cell)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
