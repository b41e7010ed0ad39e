"""Fixed explanations of the exceptions that novices meet."""

import re

# The first pattern that is found in the error's text selects the hint.
EXPLANATIONS = {
    r"truth value of a (Series|DataFrame)": (
        "A Series or DataFrame was used where Python needs one `True` or `False`. Combine "
        "conditions with `&`, `|` and `~`, each in parentheses, or reduce them with `.any()`."
    ),
    r"'Series' object has no attribute": (
        "A Series does not have that attribute. Methods for text are under `.str`, as in "
        "`.str.lower()`, and those for dates under `.dt`."
    ),
    r"'DataFrame' object has no attribute": (
        "A DataFrame has no method or column of that name. Print its `.columns`."
    ),
    r"stack expects each tensor to be equal size": (
        "`stack` adds an axis and needs equal shapes. `cat` joins along an existing axis."
    ),
    r"same number of dimensions|Sizes of tensors must match|zero-dimensional (tensor|arrays)": (
        "The parts of a concatenation have different numbers of axes, or different sizes along "
        "the other axes. Print their shapes."
    ),
    r"expected \dD( or \dD)? input|Expected \dD \(unbatched\)": (
        "A layer got an input with another number of axes than it takes. Images need the `2d` "
        "layers, and the shape (n, channels, height, width)."
    ),
    r"before Module.__init__": "A module's `__init__` must call `super().__init__()` first.",
    r"missing the required .forward": "The module has no `forward` method.",
    r"step must be greater than zero|strides in the given numpy array is negative": (
        "PyTorch does not support reversed slices such as `[::-1]`. Use `flip`, or copy the array."
    ),
    r"Expected more than 1 value per channel": (
        "Batch norm got a single example in training mode. Use evaluation mode, or a larger batch."
    ),
    r"Tried to step \d+ times": (
        "The learning rate schedule was stepped more often than its `total_steps`."
    ),
    r"Target \d+ is out of bounds|Target size .* must be the same|Expected input batch_size": (
        "The labels do not fit the logits given to a loss function. Select the same rows from "
        "both, and check which columns you pass."
    ),
    r"truth value of an|Boolean value of Tensor": (
        "An array was used where Python needs one `True` or `False`: in `if`, `and`, `or`, `not`, "
        "or the built-in `max` or `min`. Elementwise, use `np.where`, `&`, `|`, `~` and "
        "`np.maximum`."
    ),
    r"only (0-dimensional|length-1|size-1) arrays|only one element tensors|"
    r"can only convert an array of size 1|cannot be converted to Scalar": (
        "An array was given to something that takes a single number, such as `math.exp`, `float` "
        "or `.item()`. NumPy's functions, such as `np.exp`, take whole arrays."
    ),
    r"bitwise_xor|operand type\(s\) for \^": "In Python `^` is exclusive or. A power is `**`.",
    r"bitwise_(and|or)|operand type\(s\) for [&|]": (
        "`&` or `|` was applied to floats. They bind more tightly than comparisons, so put each "
        "comparison in parentheses."
    ),
    r"numpy boolean (subtract|negative)|with (a|two) bool tensors?": (
        "`-` was applied to booleans. Use `~` for 'not', or convert them to numbers first."
    ),
    r"matmul: Input operand \d has a mismatch|not aligned|mat1 and mat2 shapes|size mismatch": (
        "A matrix product got shapes that do not fit: `(n, k) @ (k, m)` needs the same `k` on "
        "both sides. Print both shapes, and check the order and the transposes."
    ),
    r"matmul: Input operand \d does not have enough": (
        "`@` was applied to a single number. Use `*`."
    ),
    r"broadcast|must match the size of tensor|shape mismatch|must be the same as input size": (
        "Two arrays with incompatible shapes were combined elementwise. Print their shapes just "
        "before that line: they are aligned from the last axis."
    ),
    r"AxisError|Dimension out of range": (
        "The code names an axis that this input does not have. `axis=-1` is always the last one."
    ),
    r"cannot reshape|is invalid for input of size": (
        "A reshape asks for another number of elements than the array has. Take the sizes from "
        "the input's `.shape`."
    ),
    r"Cannot cast ufunc|can't be cast to the desired": (
        "An in-place operation, such as `*=`, tried to store floats in an integer array. Build a "
        "new array."
    ),
    r"negative integer powers": "NumPy cannot raise integers to a negative power. Use a float.",
    r"ZeroDivisionError": "The code divided by zero. Work out which input makes the divisor 0.",
    r"OverflowError": "A number grew past the largest float, about 1e308, as `exp` does above 709.",
    r"math domain error|expected a (positive|nonnegative) input": (
        "A `math` function, such as `log` or `sqrt`, got a number outside its domain."
    ),
    r"'ellipsis'": "A `...` from the handout is still used as a value.",
    r"NoneType": (
        "A value was `None`. A function without a `return` gives `None`, and so do in-place "
        "methods such as `.sort()` and `.append()`."
    ),
    r"UnboundLocalError": "A local variable was read before any line had assigned it.",
    r"NameError": (
        "A name is not defined. Check its spelling, its import, and that the cell that defines it "
        "is still in the notebook."
    ),
    r"required (positional|keyword-only) argument|positional arguments? but|unexpected keyword|"
    r"multiple values for|invalid combination of arguments|takes no (keyword )?arguments|"
    r"takes (exactly|at most|from) ": (
        "A call's arguments do not match the function's parameters. Keep the signature that the "
        "question gives, defaults included, and check the calls inside your function."
    ),
    r"'(float|int|numpy.float\d+|numpy.int\d+)' object (is not (iterable|subscriptable)|has no "
    r"attribute|does not support item)|has no len\(\)|unsized object|0-d (array|tensor)|"
    r"invalid index to scalar": (
        "A single number was treated as an array: indexed, looped over or asked for a method. "
        "`np.asarray` and elementwise operations work on both."
    ),
    r"'numpy.ndarray' object has no attribute|must be Tensor, not numpy|"
    r"'numpy.ndarray' and 'Tensor'|'Tensor' and 'numpy.ndarray'": (
        "A NumPy array was used with a function or method that it does not have. Arrays and "
        "PyTorch tensors are different types."
    ),
    r"'(list|tuple)' object has no attribute|can't multiply sequence|can only concatenate|"
    r"operand type.*'(list|tuple)'|list indices must be": (
        "A list or tuple was used as an array. Convert it with `np.array` first."
    ),
    r"object is not callable": (
        "Something that is not a function was called. Look for a missing `*` before a parenthesis, "
        "parentheses after an attribute such as `.shape`, or a variable with a function's name."
    ),
    r"'(builtin_function_or_method|method|function|Stub|Solution|numpy.ufunc)'": (
        "A function was used as a value. Look for a call without its parentheses."
    ),
    r"AttributeError": (
        "An object does not have the attribute that the code asks for. Check its spelling "
        "and the object's type."
    ),
    r"only integers|must be of integer|cannot be interpreted as an integer|indices must be|"
    r"only integer scalar arrays|tensors used as indices": (
        "An index, a size or an axis must be an integer, and this one was not. `/` always gives a "
        "float; `//` gives an integer."
    ),
    r"too many indices": "An array was indexed with more indexes than it has axes.",
    r"IndexError": "An index is out of range. Indexes start at 0 and end at the length minus 1.",
    r"KeyError": "A dictionary does not have the key that the code asks for.",
    r"values to unpack|cannot unpack": (
        "An assignment unpacks another number of values than there are."
    ),
    r"zero-size array|empty sequence|argument is empty|non-empty": (
        "A maximum, a minimum or a concatenation was taken of nothing. Work out which input leaves "
        "the selection empty."
    ),
    r"setting an array element with a sequence|inhomogeneous": (
        "A whole array was stored where one number belongs, or rows have different lengths."
    ),
    r"expected scalar type|same dtype|Found dtype|not implemented for '|Input type \(": (
        "Tensors have the wrong dtype for this operation. Layers and losses take `float32`, and "
        "class indexes are `int64`."
    ),
    r"to have \d+ channels|running_mean should contain": (
        "A layer got another number of channels than it was created for."
    ),
    r"does not require grad": (
        "`backward` was called on a value that autograd did not record. Look for `.item()`, "
        "`.detach()`, NumPy or `torch.no_grad()` between the parameters and the loss."
    ),
    r"leaf Variable": "A parameter was changed in place outside `with torch.no_grad():`.",
    r"Tensor that requires grad": (
        "Call `.detach()` before converting a tensor that autograd records."
    ),
    r"backward through the graph a second time": (
        "`backward` was called twice for one forward pass."
    ),
    r"grad can be implicitly created": "`backward` needs a single number. Reduce the loss first.",
    r"cannot assign .* as parameter": (
        "A tensor was assigned where an `nn.Parameter` belongs. Wrap it, or copy into the existing "
        "parameter."
    ),
    r"is not a Module subclass": (
        "`nn.Sequential` takes layer objects, such as `nn.ReLU()`, one per argument."
    ),
    r"RecursionError": "A function calls itself without reaching a base case.",
}
TABLE_KEY_HINT = (
    "A table has no column or row with the label that the code asks for, or a dictionary has no "
    "such key. Print the table's `.columns` and `.index`."
)


def explain_exception(error_text: str) -> str:
    """The explanation for the first line of `error_text`, or "" if there is none."""
    first_line = error_text.partition("\n")[0]
    return next((hint for key, hint in EXPLANATIONS.items() if re.search(key, first_line)), "")
