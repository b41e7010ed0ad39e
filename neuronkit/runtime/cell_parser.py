"""Parse a code cell into top-level statements, and recover from syntax errors.

A block is the source of one top-level statement, with its decorators and `else` clauses.
"""

import ast
import copy
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

# These cell magics only wrap the cell, so its statements can still run one at a time.
WRAPPING_MAGIC = re.compile(r"\A((?:[ \t]*(?:#.*)?\n)*+)[ \t]*%%(time|capture|prun)\b(.*)")
MAX_WRAPPING_MAGIC_COUNT = 3
BLOCK_START = re.compile(r"(?m)^(?![\s#)\]}]|(?:else|elif|except|finally)\b|\Z)")
# Comments and strings are matched so that the brackets and newlines in them are skipped.
TOKEN = re.compile(
    r"""\#.*
    |(?P<long_string>(?P<quotes>'''|\"\"\")(?:\\[\s\S]|(?!(?P=quotes))[\s\S])*+(?P<end>(?P=quotes))?)
    |"(?:\\[\s\S]|[^"\\\n])*+"?
    |'(?:\\[\s\S]|[^'\\\n])*+'?
    |\\\n
    |(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<newline>\n)""",
    re.VERBOSE,
)
DEFINED_NAMES = re.compile(
    r"(?m)^(?:async +)?(?:def|class) +(\w+)|\A(\w++(?: *+, *+\w++)*+) *+(?::[^=\n]*+)?=(?!=)"
)
SCAN_BUDGET_FACTOR = 20  # total characters scanned per character of the cell: keeps time linear
MIN_SCAN_BUDGET = 100_000

Transformer = Callable[[str], str]
BlockParser = Callable[[str, int], list[ast.stmt]]


@dataclass(frozen=True)
class InvalidBlock:
    line: int
    message: str
    names: tuple[str, ...]  # the names that the block was meant to define


def normalize_newlines(source: str) -> str:
    return source.replace("\r\n", "\n").replace("\r", "\n") if "\r" in source else source


def strip_wrapping_magics(source: str) -> tuple[str, str | None]:
    """Blank out wrapping magics. Also return the arguments of `%%capture`, if it is one of them."""
    capture_arguments = None
    for _ in range(MAX_WRAPPING_MAGIC_COUNT):
        if "%%" not in source or not (match := WRAPPING_MAGIC.match(source)):
            break
        if match[2] == "capture":
            capture_arguments = match[3].strip()
        source = match[1] + source[match.end() :]
    return source, capture_arguments


def parse_block(source: str, first_line: int, transform: Transformer) -> list[ast.stmt]:
    """Parse `source` as Python or, failing that, as IPython. Raises only SyntaxError."""
    offset = first_line - 1
    try:
        try:
            tree = ast.parse(source)
        except SyntaxError:
            # IPython drops leading blank lines, which would shift the line numbers.
            offset += source.count("\n", 0, len(source) - len(source.lstrip()))
            tree = ast.parse(transform(source))
    except SyntaxError as error:
        error.lineno = (error.lineno or 1) + offset
        raise
    except Exception as error:  # also from IPython's tokenizer, and for too deep nesting
        reason = str(error) or "this statement is too complex"
        raise SyntaxError(reason, ("", offset + 1, 0, "")) from None
    return (ast.increment_lineno(tree, offset) if offset else tree).body


def split_imports(statement: ast.stmt) -> list[ast.stmt]:
    """Turn `import a, b` into two statements, so that a missing `a` does not lose `b`."""
    if not isinstance(statement, ast.Import) or len(statement.names) == 1:
        return [statement]
    imports = [copy.copy(statement) for _ in statement.names]
    for single_import, alias in zip(imports, statement.names, strict=True):
        single_import.names = [alias]
        single_import.col_offset = alias.col_offset
    return list(imports)


def parse_by_block(source: str, parse: BlockParser) -> Iterator[ast.stmt | InvalidBlock]:
    """Every statement of `source` that parses, and every block that does not, in order."""
    source = _remove_common_indent(source)
    scanner = _BlockScanner(source)
    start, line = 0, 1
    while start < len(source):
        end = scanner.find_next_start(start)
        result = _try_parse(parse, source[start:end], line)
        if isinstance(result, SyntaxError):
            end, result = _retry_block(parse, scanner, start, end, line, result)
        if isinstance(result, SyntaxError):
            last_line = line + source.count("\n", start, end - 1)
            error_line = max(line, min(result.lineno or line, last_line))
            yield InvalidBlock(error_line, result.msg, find_defined_names(source[start:end]))
        else:
            yield from result
        line += source.count("\n", start, end)
        start = end


def find_defined_names(block: str) -> tuple[str, ...]:
    """The names that `block` defines, judging by its text alone."""
    match = DEFINED_NAMES.search(block)
    return tuple(re.findall(r"\w+", match[1] or match[2])) if match else ()


def _try_parse(parse: BlockParser, block: str, line: int) -> list[ast.stmt] | SyntaxError:
    try:
        return parse(block, line)
    except SyntaxError as error:
        return error


def _retry_block(
    parse: BlockParser,
    scanner: "_BlockScanner",
    start: int,
    end: int,
    line: int,
    error: SyntaxError,
) -> tuple[int, list[ast.stmt] | SyntaxError]:
    """Try a longer and then a shorter block at `start`. Return the block's end and its result."""
    balanced_end, string_end = scanner.find_balanced_end(start)
    if balanced_end > end:  # an unindented line lies within brackets or a string
        result = _try_parse(parse, scanner.source[start:balanced_end], line)
        if not isinstance(result, SyntaxError):
            return balanced_end, result
        if prefix := _parse_prefix(parse, scanner, start, balanced_end, line, result):
            return prefix
        if string_end > end:  # the text of a string must not run as code
            return scanner.find_next_start(string_end - 1), result
    return _parse_prefix(parse, scanner, start, end, line, error) or (end, error)


def _parse_prefix(
    parse: BlockParser,
    scanner: "_BlockScanner",
    start: int,
    end: int,
    line: int,
    error: SyntaxError,
) -> tuple[int, list[ast.stmt]] | None:
    """The end and the statements of the lines before `error`, if they are complete without it."""
    lines = scanner.source[start:end].split("\n")
    valid_count = (error.lineno or line) - line
    if 0 < valid_count < len(lines) and scanner.spend(end - start):
        prefix = "\n".join(lines[:valid_count]) + "\n"
        result = _try_parse(parse, prefix, line)
        if isinstance(result, list) and _is_complete(result, lines[valid_count]):
            return start + len(prefix), result
    return None


def _is_complete(statements: list[ast.stmt], next_line: str) -> bool:
    """Whether the invalid `next_line` lies outside the last of `statements`."""
    body = getattr(statements[-1], "body", None) if statements else None
    if not body:
        return bool(statements)
    indent = len(next_line) - len(next_line.lstrip())
    return indent == 0 or (indent < body[0].col_offset and isinstance(body[-1], ast.Return))


def _remove_common_indent(source: str) -> str:
    """Like IPython, remove the first line's indent from every line that has it."""
    leading_space = source[: len(source) - len(source.lstrip())]
    indent = leading_space.rpartition("\n")[2]
    if not indent:
        return source
    return "\n".join(line.removeprefix(indent) for line in source.split("\n"))


class _BlockScanner:
    def __init__(self, source: str) -> None:
        self.source = source
        self._budget = MIN_SCAN_BUDGET + SCAN_BUDGET_FACTOR * len(source)

    def spend(self, character_count: int) -> bool:
        """Charge the budget, and return whether any of it is left."""
        self._budget -= character_count
        return self._budget > 0

    def find_next_start(self, position: int) -> int:
        """The first unindented line after `position` that can start a statement."""
        while match := BLOCK_START.search(self.source, position + 1):
            is_decorated = self.source.startswith("@", position)
            position = match.start()
            if not is_decorated or not self.source.startswith(
                ("@", "def ", "class ", "async "), position
            ):
                return position
        return len(self.source)

    def find_balanced_end(self, start: int) -> tuple[int, int]:
        """The next block start outside brackets and strings, or 0 if there is none.

        Also returns the end of the last triple-quoted string outside brackets before it.
        """
        if self._budget <= 0:
            return 0, 0
        depth = string_end = 0
        is_decorator = self.source.startswith("@", start)
        end = len(self.source)
        for token in TOKEN.finditer(self.source, start):
            if token["long_string"] and not token["end"]:
                depth = 1
            elif token["long_string"] and depth == 0:
                string_end = token.end()
            elif token["open"]:
                depth += 1
            elif token["close"]:
                depth = max(depth - 1, 0)
            elif token["newline"] and depth == 0 and BLOCK_START.match(self.source, token.end()):
                if not is_decorator:
                    end = token.end()
                    break
                is_decorator = self.source.startswith("@", token.end())
        self.spend(2 * (end - start))
        return (0, 0) if depth else (end, string_end)
