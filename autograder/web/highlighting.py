"""Syntax highlighting. Pygments escapes the code, so its output is safe to embed."""

import functools

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer, TextLexer

MAX_HIGHLIGHTED_LENGTH = 8000  # longer text is shown plain, since lexing it is slow
MAX_SHOWN_LENGTH = 100_000


@functools.lru_cache(maxsize=2000)
def highlight_code(source: str, marked_lines: tuple[int, ...] = ()) -> Markup:
    """`source` as HTML, with a background on the `marked_lines`, which count from 1."""
    lexer_class = PythonLexer if len(source) <= MAX_HIGHLIGHTED_LENGTH else TextLexer
    if len(source) > MAX_SHOWN_LENGTH:
        source = f"{source[:MAX_SHOWN_LENGTH]}\n... cut at {MAX_SHOWN_LENGTH:,} characters"
    formatter = HtmlFormatter[str](cssclass="code", hl_lines=marked_lines)
    return Markup(highlight(source, lexer_class(stripnl=False), formatter))


@functools.cache
def render_highlighting_css() -> str:
    light, dark = (
        "\n".join(HtmlFormatter[str](style=style).get_token_style_defs(".code"))
        for style in ("xcode", "github-dark")
    )
    return f"{light}\n@media screen and (prefers-color-scheme: dark) {{\n{dark}\n}}"
