"""After a syntax error, every statement that parses is still found, on its own line."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from neuronkit.runtime.cell_parser import InvalidBlock, parse_block, parse_by_block

VALID_BLOCKS = [
    "x = 1",
    "import a, b",
    "x = [\n1,\n2,\n]",
    "x = f(\na=1,\nb=2)",
    "x = 1 + \\\n2",
    'text = """\ny = 2\nprint(\n"""',
    'x = f"{d["k"]}" + ")" + \'#\'  # (',
    "@cache\n@wrap(\n1)\ndef f():\n\n# comment\n    return 1",
    "if x:\n    y = 1\nelif z:\n    y = 2\nelse:\n    y = 3",
    "try:\n    pass\nexcept E:\n    pass\nfinally:\n    pass",
    'class A:\n    """One.\n\nTwo = 2\n"""\n    x = 1',
]
INVALID_BLOCKS = [
    "print(1",
    "x = {1: [",
    "That's all, folks",
    "finally it works",
    "x = 'open",
    "def g(:\n    return 1",
    'def g():\n    """\nz = 3\n"""\n    return 1 +',
    "\0",
]


def parse_source(source, sizes=None):
    def parse(block, line):
        if sizes is not None:
            sizes.append(len(block))
        return parse_block(block, line, TransformerManager().transform_cell)

    return list(parse_by_block(source, parse))


def get_statements(source):
    items = parse_source(source)
    return [(item.lineno, ast.dump(item)) for item in items if isinstance(item, ast.stmt)]


@given(st.lists(st.sampled_from(VALID_BLOCKS + INVALID_BLOCKS), max_size=8))
def test_exactly_the_valid_statements_are_found(blocks):
    blanked = [block if block in VALID_BLOCKS else "\n" * block.count("\n") for block in blocks]
    expected = [(item.lineno, ast.dump(item)) for item in ast.parse("\n".join(blanked)).body]
    assert get_statements("\n".join(blocks)) == expected


@given(st.text("()[]'\"\\\n #@%!?:=,\tx1\0\f\udc80", max_size=60))
def test_any_text_parses_to_items_within_it(source):
    for item in parse_source(source):
        line = item.line if isinstance(item, InvalidBlock) else item.lineno
        assert 1 <= line <= len(source.splitlines()) + 1


@pytest.mark.parametrize(
    ("source", "line", "names"),
    [
        ("x = 1\ndef relu(z):\n    y = 1\n    return max(z, 0", 4, ("relu",)),
        ("def relu(z):\n    y = 1\n  return y", 3, ("relu",)),
        ("\n\nlow, high = (0 1)", 3, ("low", "high")),
        ("x = 1\n)", 2, ()),
    ],
)
def test_an_invalid_block_has_its_line_and_names(source, line, names):
    (block,) = [item for item in parse_source(source) if isinstance(item, InvalidBlock)]
    assert (block.line, block.names) == (line, names)


@pytest.mark.parametrize("line", ["f(\n", "x\n)\n", "@a\n", "else\n", "f(\n" * 9 + "x y)\n" * 9])
def test_the_text_that_is_parsed_grows_linearly(line):
    totals = []
    for size in (10_000, 20_000):
        sizes = []
        parse_source(line * (size // len(line) // 10), sizes)
        totals.append(sum(sizes))
    assert totals[1] <= 2.5 * totals[0] + 100_000
