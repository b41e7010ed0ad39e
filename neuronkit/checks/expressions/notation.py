"""Convert Unicode, LaTeX and NumPy notation to one plain notation."""

import re
import unicodedata

from neuronkit.checks.expressions.errors import ExpressionError

MAX_TEXT_LENGTH = 1000
IMPLIES = "⇒"
FRACTION = "⁄"  # the prefix operator that \frac becomes

_SYMBOLS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑‒", "-"),
        **dict.fromkeys("×✕·⋅∙∗•", "*"),
        **dict.fromkeys("÷⁄∕", "/"),
        **dict.fromkeys("≈≃≅~", "="),
        **dict.fromkeys("≤≦⩽", "<="),
        **dict.fromkeys("≥≧⩾", ">="),
        **dict.fromkeys("→⟹⇔⟺∴", IMPLIES),
        **dict.fromkeys("′’", "'"),
        **dict.fromkeys("$`&\u200b\ufeff", " "),
        "ˆ": "^",
        "√": " sqrt ",
        "∞": " inf ",
        "π": " pi ",
    }
)
_LATEX_COMMANDS = {
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), FRACTION),
    **dict.fromkeys(("cdot", "times", "ast"), "*"),
    **dict.fromkeys(("le", "leq", "leqslant"), "<="),
    **dict.fromkeys(("ge", "geq", "geqslant"), ">="),
    **dict.fromkeys(("approx", "simeq", "sim"), "="),
    **dict.fromkeys(("implies", "iff", "rightarrow", "leftrightarrow", "therefore"), IMPLIES),
    **dict.fromkeys(("left", "right", "big", "bigl", "bigr", "bigg", "quad", "qquad"), ""),
    **dict.fromkeys(("displaystyle", "boxed"), ""),
    **{name: name for name in ("exp", "ln", "log", "sqrt", "tanh", "sinh", "cosh", "sech", "pi")},
    "div": "/",
    "lt": "<",
    "gt": ">",
    "infty": "inf",
    "sigma": "σ",
}
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᶻᵘ]+")
_VULGAR_FRACTION = re.compile("(?:(?<![0-9.])([0-9]+) ?)?([¼-¾⅐-⅞])")
# Outside a raw string, Python turns the start of \frac or \times into a control character.
_ESCAPED_COMMAND = re.compile("\f(?=rac)|\t(?=imes|anh|ext|frac|here)|\r(?=ight)|\a|\b(?=ig|oxed)")
_ESCAPES = {"\f": r"\f", "\t": r"\t", "\r": r"\r", "\a": r"\a", "\b": r"\b"}
_LATEX_COMMAND = re.compile(r"\\([a-z]+)")
_SUBSCRIPT = re.compile(r"(?<=[a-z]) ?_(?:\{([0-9]+)\}|([0-9]+))")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:mathrm|mathit|text|operatorname) ?\{([^{}]*)\}", r" \1 "),
        (r"\\[,;:! ()\[\]]|\\\\(?![a-z])", " "),
        (r"\\+(?=[%{}])", ""),
        (r"\\\\", r"\\"),
        (r"\{,\}", ","),
        (r"(\\[dtc]?frac) ?([0-9a-z])", r"\1{\2}"),
        (r"(\\[dtc]?frac\{[^{}]*\}) ?([0-9a-z])", r"\1{\2}"),
        (r"(?<![a-z_.])(?:np|numpy|math|torch)\.", " "),
        (r"""float\((["'])([-+]?inf(?:inity)?)\1\)""", r"\2"),
        (r"\*\*", "^"),
        (r"<=>|->", IMPLIES),
        (r"=<", "<="),
        (r"([<>]) =", r"\1="),
        (r"==|:=|\b(?:about|approximately|approx\b\.?)", "="),
        (r"(?<=[0-9)]) ?x ?(?=[0-9(])", "*"),
        (r"per ?cent\b", "%"),
    )
]


def normalize_notation(text: str) -> str:
    """Return `text` in lower case, with plain operators and single spaces."""
    if len(text) > MAX_TEXT_LENGTH:
        raise ExpressionError(
            f"It is too long, at {len(text)} characters.",
            f"Type at most {MAX_TEXT_LENGTH} characters.",
        )
    text = _ESCAPED_COMMAND.sub(lambda match: _ESCAPES[match[0]], text)
    # These two precede NFKC, which would turn z² into z2 and 1½ into 11/2.
    text = _SUPERSCRIPTS.sub(r"^(\g<0>)", text)
    text = _VULGAR_FRACTION.sub(
        lambda match: f"({match[1]}+{match[2]})" if match[1] else f"({match[2]})", text
    )
    text = unicodedata.normalize("NFKC", text).casefold().translate(_SYMBOLS)
    text = re.sub(r"\d", lambda match: str(int(match[0])), " ".join(text.split()))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = _LATEX_COMMAND.sub(lambda match: f" {_LATEX_COMMANDS.get(match[1], match[0])} ", text)
    text = _SUBSCRIPT.sub(r"\1\2 ", text)
    return re.sub(r"(?<!\.)[.;]$", "", " ".join(text.split())).strip()
