"""Reduce code to tokens that renaming, comments, printing and reformatting do not change."""

import ast
import functools
import re
import zlib

import msgspec

from autograder.analysis.answers import parse_code
from autograder.models import ManualAnswer
from autograder.storage import compute_digest

DIGEST_LENGTH = 12
GRAM_LENGTH = 6
MAX_TOKEN_COUNT = 2000
IGNORED_FIELDS = {"annotation", "returns", "type_comment", "type_params", "ctx", "kind", "simple"}


class CodeFeatures(msgspec.Struct, frozen=True, array_like=True):
    digest: str  # equal for code that differs only in what normalization removes
    grams: list[int]  # hashes of the token n-grams, in which all local names are equal


class _Identifier(str):
    """A token that is a name, which is replaced if the code itself binds it."""


@functools.lru_cache(maxsize=2000)
def compute_code_features(source: str, kept_names: tuple[str, ...]) -> CodeFeatures:
    """`kept_names` are the question's answer names, which are not renamed."""
    tokens, bound_names = _tokenize_code(source)
    renamed = bound_names.difference(kept_names)
    indexes: dict[str, str] = {}
    numbered, anonymous = [], []
    for token in tokens:
        is_local = type(token) is _Identifier and token in renamed
        numbered.append(indexes.setdefault(token, f"${len(indexes)}") if is_local else token)
        anonymous.append("$" if is_local else token)
    starts = range(max(len(anonymous) - GRAM_LENGTH, 0) + 1)
    grams = {zlib.crc32(_encode_tokens(anonymous[i : i + GRAM_LENGTH])) for i in starts}
    digest = compute_digest([_encode_tokens(numbered)])[:DIGEST_LENGTH]
    return CodeFeatures(digest, sorted(grams))


def compute_text_features(answer: ManualAnswer) -> CodeFeatures:
    """The features of a written or plotted answer: its words, and its runs of three words."""
    words = re.findall(r"\w+", answer.text.casefold())[:MAX_TOKEN_COUNT]
    runs = (words[start : start + length] for length in (1, 3) for start in range(len(words)))
    digest = compute_digest([*words, *(image.content for image in answer.images)])[:DIGEST_LENGTH]
    return CodeFeatures(digest, sorted({zlib.crc32(_encode_tokens(run)) for run in runs}))


def _encode_tokens(tokens: list[str]) -> bytes:
    return " ".join(tokens).encode(errors="replace")


def _tokenize_code(source: str) -> tuple[list[str], set[str]]:
    """The syntax tree's nodes in preorder, and the names that the code binds."""
    if (tree := parse_code(source)) is None:
        return source.split()[:MAX_TOKEN_COUNT], set()
    tokens: list[str] = []
    bound_names: set[str] = set()
    stack: list[object] = [tree]
    while stack and len(tokens) < MAX_TOKEN_COUNT:
        match item := stack.pop():
            case ast.Name(name, context):
                tokens.append(_Identifier(name))
                if isinstance(context, ast.Store):
                    bound_names.add(name)
            case ast.Constant(value):
                tokens.append(_format_constant(value))
            case list():
                stack += ["end", *reversed(item)] if item else []
            case str():
                tokens.append(item)
            case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.Pass():
                pass
            case ast.arg(name):
                tokens.append(_Identifier(name))
                bound_names.add(name)
            case ast.AnnAssign(target, _, value):
                stack.append(ast.Assign([target], value) if value else None)
            case ast.AST():
                tokens.append(type(item).__name__)
                fields = [getattr(item, f, None) for f in item._fields if f not in IGNORED_FIELDS]
                if isinstance(item, ast.FunctionDef | ast.ClassDef):
                    fields[0] = _Identifier(item.name)
                    bound_names.add(item.name)
                stack += reversed(fields)
    return tokens, bound_names


def _format_constant(value: object) -> str:
    if isinstance(value, str):
        return repr("".join(value.split()).casefold())
    if type(value) is int and value.bit_length() > 64:
        return hex(value)  # `repr` refuses very long integers
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)
