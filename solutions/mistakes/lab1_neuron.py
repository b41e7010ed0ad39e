"""Lab 1's wrong answers, each with its hint, and right answers written in other ways."""

from autograder.catalogue import alternative, mistake


@mistake("neuron")
def neuron_bias_outside():
    """The bias is added after the activation. It is part of the pre-activation, so it goes inside
    `f`."""

    def neuron(x, w, b, f):
        return f(w @ x) + b


@mistake("neuron")
def neuron_without_bias():
    """The bias is missing from the pre-activation. Add `b` once, before you apply `f`."""

    def neuron(x, w, b, f):
        return f(w @ x)


@mistake("neuron")
def neuron_without_sum():
    """You multiplied but did not add: `w * x` is still one product per input. The pre-activation is
    their sum, plus the bias."""

    def neuron(x, w, b, f):
        return f(w * x + b)


@mistake("neuron")
def neuron_bias_per_input():
    """You added the bias to every product, so it counts once per input. Add up the products first,
    and then add `b` once."""

    def neuron(x, w, b, f):
        return f(np.sum(w * x + b))


@mistake("neuron")
def neuron_without_activation():
    """The result is the pre-activation itself. The last step is to pass it through `f`."""

    def neuron(x, w, b, f):
        return w @ x + b


@mistake("neuron")
def neuron_last_product_only():
    """Only the last input counts. In a loop, add each product to the total, with `+=`."""

    def neuron(x, w, b, f):
        for value, weight in zip(x, w, strict=True):
            z = value * weight
        return f(z + b)


@mistake("neuron")
def neuron_bias_subtracted():
    """The bias is subtracted. The pre-activation is the weighted sum plus `b`."""

    def neuron(x, w, b, f):
        return f(w @ x - b)


@mistake("neuron")
def neuron_in_place():
    """The value is right, but you overwrote an argument. `x *= w` changes the caller's array, and
    `x * w` makes a new one."""

    def neuron(x, w, b, f):
        x *= w
        return f(x.sum() + b)


@alternative("neuron")
def neuron_by_loop():
    def neuron(x, w, b, f):
        z = b
        for value, weight in zip(x, w, strict=True):
            z += value * weight
        return float(f(z))


@alternative("neuron")
def neuron_with_print():
    def neuron(x, w, b, f):
        print("inputs", x)
        return f(np.sum(x * w) + b)


@alternative("neuron")
def neuron_in_float32():
    def neuron(x, w, b, f):
        return f(np.array([np.dot(w, x) + b], dtype=np.float32))


@mistake("sigmoid")
def sigmoid_overflows():
    """For a large positive z the result is `nan`, as when e^z overflows and a fraction becomes `inf
    / inf`. Try both forms of the sigmoid at z = 1000 on paper."""

    def sigmoid(z):
        return np.exp(z) / (1 + np.exp(z))


@mistake("sigmoid")
def sigmoid_mirrored():
    """Your curve falls where it should rise. Check the sign in the exponent: a large z should give
    nearly 1."""

    def sigmoid(z):
        return 1 / (1 + np.exp(z))


@mistake("sigmoid")
def sigmoid_without_brackets():
    """Python divides before it adds, so `1 / 1 + a` means `1 + a`. Put the whole denominator in
    brackets."""

    def sigmoid(z):
        return 1 / 1 + np.exp(-z)


@mistake("sigmoid")
def sigmoid_with_math_exp():
    """Your code needs one number where it gets an array. The functions in `math`, and `float`, take
    one number at a time; NumPy's take a whole array."""

    def sigmoid(z):
        return 1 / (1 + math.exp(-z))


@mistake("sigmoid")
def sigmoid_with_if():
    """An `if`, `max` or `min` makes one decision, but an array needs one for each entry. Look at
    `np.where`."""

    def sigmoid(z):
        if z >= 0:
            return 1 / (1 + np.exp(-z))
        return np.exp(z) / (1 + np.exp(z))


@mistake("sigmoid")
def sigmoid_stored_in_integers():
    """For an integer input, your fractions are truncated. `np.zeros_like(z)` and `z.copy()` hold
    integers when `z` does: make the result an array of floats."""

    def sigmoid(z):
        z = np.asarray(z)
        out = np.zeros_like(z)
        out[z >= 0] = 1 / (1 + np.exp(-z[z >= 0]))
        out[z < 0] = np.exp(z[z < 0]) / (1 + np.exp(z[z < 0]))
        return out


@mistake("sigmoid")
def sigmoid_in_place():
    """You overwrote the caller's array: `*=`, `out=` and `z[...] =` all do that. Give each step's
    result a new array."""

    def sigmoid(z):
        z *= -1
        return 1 / (1 + np.exp(z))


@mistake("sigmoid")
def sigmoid_from_torch():
    """The values are right, but a banned library computed them. Build the sigmoid from `np.exp`."""

    def sigmoid(z):
        import torch

        return torch.sigmoid(torch.tensor(z, dtype=torch.float64))


@mistake("sigmoid")
def sigmoid_of_absolute_value():
    """A negative z gives the same result as the opposite z. If you use `np.abs`, negative inputs
    need the other form of the formula."""

    def sigmoid(z):
        return 1 / (1 + np.exp(-np.abs(z)))


@mistake("sigmoid")
def sigmoid_denominator_subtracts():
    """The denominator subtracts the exponential, so it is 0 at z = 0. It should add it."""

    def sigmoid(z):
        return 1 / (1 - np.exp(-z))


@alternative("sigmoid")
def sigmoid_that_warns():
    def sigmoid(z):
        return 1 / (1 + np.exp(-z))


@alternative("sigmoid")
def sigmoid_by_logs():
    def sigmoid(z):
        return np.exp(-np.logaddexp(0, -z)).astype(np.float32)


@alternative("sigmoid")
def sigmoid_by_recursion():
    def sigmoid(z):
        if np.ndim(z):
            return np.array([sigmoid(part) for part in z])
        return 1 / (1 + math.exp(-z)) if z >= 0 else math.exp(z) / (1 + math.exp(z))


@mistake("tanh")
def tanh_overflows():
    """For a large z of either sign the result is `nan`, as when a fraction becomes `inf / inf`.
    Rearrange it so that no huge exponential is divided by another, or build on your sigmoid."""

    def tanh(z):
        return (np.exp(z) - np.exp(-z)) / (np.exp(z) + np.exp(-z))


@mistake("tanh")
def tanh_overflows_when_positive():
    """Your form is stable for negative z, but gives `nan` for a large positive z, as `inf / inf`
    does. Use the symmetry of tanh: compute on the stable side, and restore the sign afterwards."""

    def tanh(z):
        return (np.exp(2 * z) - 1) / (np.exp(2 * z) + 1)


@mistake("tanh")
def tanh_overflows_when_negative():
    """Your form is stable for positive z, but gives `nan` for a large negative z, as `inf / inf`
    does. Compute with the absolute value of z, and restore its sign afterwards."""

    def tanh(z):
        return (1 - np.exp(-2 * z)) / (1 + np.exp(-2 * z))


@mistake("tanh")
def tanh_input_not_doubled():
    """Your curve has the right limits but rises half as fast as tanh. The input needs scaling too,
    before it goes into the sigmoid or the exponent."""

    def tanh(z):
        return 2 * sigmoid(z) - 1


@mistake("tanh")
def tanh_loses_the_sign():
    """The result has the right magnitude, but is never negative. A negative z should give a
    negative output: restore the sign."""

    def tanh(z):
        exponential = np.exp(-2 * np.abs(z))
        return (1 - exponential) / (1 + exponential)


@mistake("tanh")
def tanh_from_numpy():
    """The values are right, but they come from a call that this question bans. Build tanh from
    `np.exp`, or from your sigmoid."""

    def tanh(z):
        return np.tanh(z)


@mistake("tanh")
def tanh_as_tangent():
    """This is the trigonometric tangent, which is another function. Build tanh from
    exponentials."""

    def tanh(z):
        return np.tan(z)


@mistake("tanh")
def tanh_not_rescaled():
    """Your curve runs from 0 to 1, as a sigmoid does. Stretch it and move it down, so that z = 0
    gives 0."""

    def tanh(z):
        return sigmoid(2 * z)


@alternative("tanh")
def tanh_by_symmetry():
    def tanh(z):
        exponential = np.exp(-2 * np.abs(z))
        return np.sign(z) * (1 - exponential) / (1 + exponential)


@alternative("tanh")
def tanh_by_clipping():
    def tanh(z):
        z = np.clip(z, -20, 20)
        return np.sinh(z) / np.cosh(z)


@alternative("tanh")
def tanh_as_a_list():
    def tanh(z):
        return (1 - 2 / (np.exp(2 * np.asarray(z, dtype=np.float32)) + 1)).tolist()


@mistake("relu")
def relu_with_python_max():
    """Python's `max` and `if` make one decision, but an array needs one for each entry. NumPy has
    functions that compare entry by entry."""

    def relu(z):
        return max(0, z)


@mistake("relu")
def relu_with_np_max():
    """The result is the largest entry along an axis. The second argument of `np.max` is an axis:
    you need the function with a similar name that compares elementwise."""

    def relu(z):
        return np.max(z, 0)


@mistake("relu")
def relu_in_place():
    """You wrote the zeros into the caller's array. Neither `out = z` nor `np.asarray(z)` makes a
    copy: build a new array."""

    def relu(z):
        z = np.asarray(z)
        z[z < 0] = 0
        return z


@mistake("relu")
def relu_as_a_step():
    """The result says whether each input is positive. ReLU keeps the positive input itself."""

    def relu(z):
        return np.where(z > 0, 1.0, 0.0)


@mistake("relu")
def relu_for_one_axis():
    """This works for one axis only. The items of a matrix are whole rows, and a plain number has no
    items. Let NumPy work on every entry at once."""

    def relu(z):
        return np.array([max(0, value) for value in z])


@mistake("relu")
def relu_that_leaks():
    """Negative inputs come out small but not zero, as in leaky ReLU. ReLU replaces them by exactly
    0."""

    def relu(z):
        return np.maximum(z, 0.01 * z)


@mistake("relu")
def relu_by_minimum():
    """You kept the negative inputs and replaced the positive ones. ReLU takes the larger of z and
    0."""

    def relu(z):
        return np.minimum(z, 0)


@mistake("relu")
def relu_truncated_by_vectorize():
    """When the first input is negative, every result is truncated to an integer. `np.vectorize`
    takes its output type from the first result: return `0.0`, not `0`."""

    def relu(z):
        return np.vectorize(lambda value: max(0, value))(z)


@alternative("relu")
def relu_by_mask():
    def relu(z):
        return z * (z > 0)


@alternative("relu")
def relu_on_a_copy():
    def relu(z):
        out = np.array(z, dtype=np.float32)
        out[out < 0] = 0
        return out


@alternative("relu")
def relu_by_loop():
    def relu(z):
        return np.reshape([max(0, value) for value in np.ravel(z)], np.shape(z))


@mistake("leaky_relu")
def leaky_ignores_alpha():
    """Negative inputs are always multiplied by 0.01. That is only the default: use the `alpha` that
    was passed in."""

    def leaky_relu(z, alpha=0.01):
        return np.where(z > 0, z, 0.01 * z)


@mistake("leaky_relu")
def leaky_alpha_as_minimum():
    """For negative inputs you return `alpha` itself. It should multiply the input."""

    def leaky_relu(z, alpha=0.01):
        return np.maximum(alpha, z)


@mistake("leaky_relu")
def leaky_flips_the_sign():
    """Your negative inputs come out positive. `z` is already negative there, so it needs no extra
    minus sign."""

    def leaky_relu(z, alpha=0.01):
        return np.where(z > 0, z, -alpha * z)


@mistake("leaky_relu")
def leaky_branches_swapped():
    """You scaled the positive inputs and kept the negative ones. Check the order of your two
    cases."""

    def leaky_relu(z, alpha=0.01):
        return np.where(z < 0, z, alpha * z)


@mistake("leaky_relu")
def leaky_with_if():
    """Python's `if` and `max` make one decision for the whole array. Look at `np.where`, which
    makes one for each entry."""

    def leaky_relu(z, alpha=0.01):
        return z if z > 0 else alpha * z


@mistake("leaky_relu")
def leaky_in_place():
    """You scaled the negative entries inside the caller's array. `np.asarray` makes no copy of a
    float array: build a new one."""

    def leaky_relu(z, alpha=0.01):
        z = np.asarray(z, dtype=float)
        z[z < 0] *= alpha
        return z


@mistake("leaky_relu")
def leaky_stored_in_integers():
    """For an integer input, your negative results are truncated to 0. A copy of an integer array
    still holds integers: make the result an array of floats."""

    def leaky_relu(z, alpha=0.01):
        out = np.array(z)
        out[out < 0] = alpha * out[out < 0]
        return out


@mistake("leaky_relu")
def leaky_threshold_above_zero():
    """Small positive inputs are multiplied by `alpha` too. The two cases must meet at exactly 0."""

    def leaky_relu(z, alpha=0.01):
        return np.where(z > 0.1, z, alpha * z)


@mistake("leaky_relu")
def leaky_zero_alpha_replaced():
    """With `alpha=0` you use 0.01. Zero counts as false in `or` and `if`, but it is a valid
    `alpha`."""

    def leaky_relu(z, alpha=None):
        return np.where(z > 0, z, (alpha or 0.01) * z)


@mistake("leaky_relu")
def leaky_wrong_default():
    """A given `alpha` works, but without one you use 0.1. Check the default in the signature."""

    def leaky_relu(z, alpha=0.1):
        return np.where(z > 0, z, alpha * z)


@mistake("leaky_relu")
def leaky_without_default():
    """The call fails when no `alpha` is given. Give the parameter its default in the signature."""

    def leaky_relu(z, alpha):
        return np.where(z > 0, z, alpha * z)


@alternative("leaky_relu")
def leaky_by_maximum():
    def leaky_relu(z, alpha=0.01):
        return np.maximum(z, alpha * z)


@alternative("leaky_relu")
def leaky_from_relu():
    def leaky_relu(z, alpha=0.01):
        return relu(z) - alpha * relu(-z)


@alternative("leaky_relu")
def leaky_by_vectorize():
    def leaky_relu(z, alpha=0.01):
        return np.vectorize(lambda value: max(value, alpha * value), otypes=[float])(z)


@mistake("gelu")
def gelu_without_root_two():
    """The result is that of putting z into erf unscaled. Look again at what it is divided by in the
    formula."""

    def gelu(z):
        return z / 2 * (1 + np.vectorize(math.erf)(z))


@mistake("gelu")
def gelu_without_the_half():
    """Your values are twice too large. The gate must run from 0 to 1, and the bracket alone runs
    from 0 to 2."""

    def gelu(z):
        return z * (1 + np.vectorize(math.erf)(z / math.sqrt(2)))


@mistake("gelu")
def gelu_gate_only():
    """You returned the gate alone. GELU is z times that gate."""

    def gelu(z):
        return (1 + np.vectorize(math.erf)(z / math.sqrt(2))) / 2


@mistake("gelu")
def gelu_misplaced_bracket():
    """Inside the tanh, the square root must multiply both terms, the cubic one too. Check your
    brackets."""

    def gelu(z):
        return z / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * z + 0.044715 * z**3))


@mistake("gelu")
def gelu_with_math_erf():
    """Your code needs one number where it gets an array. `math.erf` and `math.tanh` take one number
    at a time: wrap the function in `np.vectorize`, or use the tanh form with NumPy."""

    def gelu(z):
        return z / 2 * (1 + math.erf(z / math.sqrt(2)))


@mistake("gelu")
def gelu_sigmoid_approximation():
    """This is the sigmoid approximation of GELU, which is off by up to 0.02. Use one of the two
    forms in the question."""

    def gelu(z):
        return z * sigmoid(1.702 * z)


@mistake("gelu")
def gelu_without_cubic_term():
    """The result is that of the tanh form without its cubic term. Add that term inside the tanh."""

    def gelu(z):
        return z / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * z))


@mistake("gelu")
def gelu_with_numpy_erf():
    """NumPy has no `erf`. Wrap `math.erf` in `np.vectorize`, or use the tanh form."""

    def gelu(z):
        return z / 2 * (1 + np.erf(z / np.sqrt(2)))


@alternative("gelu")
def gelu_tanh_form():
    def gelu(z):
        return 0.5 * z * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3)))


@alternative("gelu")
def gelu_from_own_tanh():
    def gelu(z):
        z = np.asarray(z, dtype=np.float32)
        return z / 2 * (1 + tanh(0.79788456 * z * (1 + 0.044715 * z * z)))


@alternative("gelu")
def gelu_by_loop():
    def gelu(z):
        values = [value * math.erfc(-value / 2**0.5) / 2 for value in np.ravel(z)]
        return np.reshape(values, np.shape(z)).tolist()


@mistake("silu")
def silu_gate_only():
    """You returned the sigmoid, which is only the gate. SiLU is z times that gate."""

    def silu(z):
        return sigmoid(z)


@mistake("silu")
def silu_overflows():
    """For a large positive z the result is `nan`, as when the gate becomes `inf / inf`. Use a
    sigmoid that is stable at 1000."""

    def silu(z):
        return z * np.exp(z) / (1 + np.exp(z))


@mistake("silu")
def silu_gate_mirrored():
    """Your gate opens for negative inputs and shuts for positive ones. Check the sign in the
    exponent."""

    def silu(z):
        return z / (1 + np.exp(z))


@mistake("silu")
def silu_in_place():
    """`z *= ...` writes into the caller's array, and fails if that holds integers. A plain `*`
    makes a new array."""

    def silu(z):
        z *= sigmoid(z)
        return z


@alternative("silu")
def silu_as_a_fraction():
    def silu(z):
        return z / (1 + np.exp(-z))


@alternative("silu")
def silu_from_tanh():
    def silu(z):
        return z * (1 + tanh(z / 2)) / 2


@alternative("silu")
def silu_with_print():
    def silu(z):
        gate = sigmoid(z)
        print("gate", gate)
        return np.multiply(z, gate).astype(np.float32)


@mistake("softmax")
def softmax_overflows():
    """Very large logits give `nan`: near 1000 an exponential overflows, and near -1000 it is 0.
    Shift each row before `np.exp`, which leaves its probabilities unchanged."""

    def softmax(z):
        exponentials = np.exp(z)
        return exponentials / exponentials.sum(axis=-1, keepdims=True)


@mistake("softmax")
def softmax_one_shift_for_all():
    """A row far below the largest logit of the whole matrix becomes 0 / 0. Each row needs its own
    shift."""

    def softmax(z):
        exponentials = np.exp(z - z.max())
        return exponentials / exponentials.sum(axis=-1, keepdims=True)


@mistake("softmax")
def softmax_over_everything():
    """Your whole matrix sums to 1, so the photos compete with each other. Take the maximum and the
    sum along the last axis only."""

    def softmax(z):
        exponentials = np.exp(z - z.max())
        return exponentials / exponentials.sum()


@mistake("softmax")
def softmax_down_the_columns():
    """Your columns sum to 1, but a photo's logits lie along a row. Work along the last axis, not
    the first."""

    def softmax(z):
        exponentials = np.exp(z - z.max(axis=0))
        return exponentials / exponentials.sum(axis=0)


@mistake("softmax")
def softmax_on_axis_one():
    """This works along axis 1, which is the last axis only in a matrix. A negative axis counts from
    the end, however many axes there are."""

    def softmax(z):
        exponentials = np.exp(z - z.max(axis=1, keepdims=True))
        return exponentials / exponentials.sum(axis=1, keepdims=True)


@mistake("softmax")
def softmax_without_keepdims():
    """A sum or a maximum drops its axis, so NumPy broadcasts your row sums along the wrong one.
    Look at `keepdims`, and print the shapes."""

    def softmax(z):
        exponentials = np.exp(z - z.max(axis=-1))
        return exponentials / exponentials.sum(axis=-1)


@mistake("softmax")
def softmax_in_place():
    """`z -= ...` shifts the caller's array too. A plain `-` makes a new one."""

    def softmax(z):
        z -= z.max(axis=-1, keepdims=True)
        exponentials = np.exp(z)
        return exponentials / exponentials.sum(axis=-1, keepdims=True)


@mistake("softmax")
def softmax_by_clipping():
    """Different huge logits get equal probabilities, as they do after clipping. Softmax depends on
    their differences: shift each row instead."""

    def softmax(z):
        exponentials = np.exp(np.clip(z, -500, 500))
        return exponentials / exponentials.sum(axis=-1, keepdims=True)


@mistake("softmax")
def softmax_without_exp():
    """You divided the logits by their sum, which can give negative results. Exponentiate each logit
    first."""

    def softmax(z):
        return z / z.sum(axis=-1, keepdims=True)


@mistake("softmax")
def softmax_shifted_by_mean():
    """A row that holds both very high and very low logits still overflows. After the shift, no
    logit in the row may be above 0."""

    def softmax(z):
        exponentials = np.exp(z - z.mean(axis=-1, keepdims=True))
        return exponentials / exponentials.sum(axis=-1, keepdims=True)


@mistake("softmax")
def softmax_sign_flipped():
    """The smallest logit gets the largest probability. Check the sign of what you exponentiate."""

    def softmax(z):
        exponentials = np.exp(z.min(axis=-1, keepdims=True) - z)
        return exponentials / exponentials.sum(axis=-1, keepdims=True)


@alternative("softmax")
def softmax_by_logs():
    def softmax(z):
        return np.exp(z - np.logaddexp.reduce(z, axis=-1, keepdims=True))


@alternative("softmax")
def softmax_by_recursion():
    def softmax(z):
        if z.ndim > 1:
            return [softmax(row) for row in z]
        exponentials = [math.exp(value - max(z)) for value in z]
        return [value / sum(exponentials) for value in exponentials]


@alternative("softmax")
def softmax_in_float32():
    def softmax(z):
        out = z.astype(np.float32)
        out -= out.max(-1)[..., None]
        np.exp(out, out=out)
        return out / out.sum(-1)[..., None]


@mistake("ranges")
def sigmoid_range_of_tanh():
    """Your lower bound is negative. Can the sigmoid be? Look at the signs of its numerator and
    denominator."""

    sigmoid_range = (-1, 1)


@mistake("ranges")
def tanh_range_of_sigmoid():
    """Tanh keeps the sign of its input, so it goes below your lower bound. See where it saturates
    for very negative z."""

    tanh_range = (0, 1)


@mistake("ranges")
def relu_range_capped():
    """ReLU passes your upper bound. Try it on ever larger inputs, and see whether it saturates."""

    relu_range = (0, 1)


@mistake("ranges")
def relu_range_from_the_picture():
    """The explorer stops at 10, but inputs do not. The range is over all real z."""

    relu_range = (0, 10)


@mistake("ranges")
def leaky_range_of_relu():
    """Leaky ReLU lets part of a negative input through, so it goes below your lower bound. Try ever
    more negative inputs."""

    leaky_relu_range = (0, np.inf)


@mistake("ranges")
def leaky_range_bounded_by_alpha():
    """`alpha` multiplies a negative input, and is not a lower bound. Try leaky ReLU on minus a
    million."""

    leaky_relu_range = (-0.01, np.inf)


@mistake("ranges")
def sigmoid_called_centred():
    """The sigmoid is symmetric, but about 0.5. A zero-centred function gives 0 at 0, and opposite
    outputs for opposite inputs."""

    centred_activation = "sigmoid"


@mistake("ranges")
def leaky_called_non_monotonic():
    """Leaky ReLU goes below zero but never climbs back. Look for a derivative that turns
    negative."""

    dipping_activations = ["leaky_relu", "gelu", "silu"]


@mistake("ranges")
def one_total_for_the_matrix():
    """Each photo's probabilities sum to 1 separately, and the matrix holds many photos."""

    softmax_table_total = 1


@mistake("ranges")
def one_total_per_column():
    """Softmax works along each row, not down each column. Count the rows."""

    softmax_table_total = 5


@alternative("ranges")
def names_in_a_sentence():
    dipping_activations = "GELU and SiLU"


@alternative("ranges")
def ranges_as_lists():
    sigmoid_range = [0.0, 1.0]
    relu_range = [0, float("inf")]
    centred_activation = " Tanh "
    dipping_activations = ("SiLU", "GELU")


@alternative("ranges")
def ranges_as_arrays():
    tanh_range = np.array([-1, 1], dtype=np.float32)
    leaky_relu_range = np.array([-math.inf, math.inf])
    dipping_activations = {"silu", "gelu"}


@alternative("ranges")
def names_as_the_prose_gives_them():
    centred_activation = "hyperbolic tangent"
    dipping_activations = ["GELU", "swish"]


@alternative("ranges")
def one_name_in_a_list():
    centred_activation = ["Tanh"]


@alternative("ranges")
def ranges_by_experiment():
    sigmoid_range = sigmoid(np.array([-1000.0, 1000.0]))
    dipping_activations = "gelu, silu"
    softmax_table_total = softmax(np.arange(160).reshape(32, 5)).sum()


@mistake("layer")
def layer_without_transpose():
    """The result is that of `X @ W`, which pairs each photo with a column of `W`, but the neurons
    are its rows. Write down both shapes, and see which array needs transposing."""

    def layer(X, W, b, f):
        return f(X @ W + b)


@mistake("layer")
def layer_result_transposed():
    """Your result has one row per neuron. It should have one row per photo, so that the next layer
    can read it."""

    def layer(X, W, b, f):
        return f(W @ X.T + b[:, None])


@mistake("layer")
def layer_for_one_photo():
    """`W @ x` suits a single photo, but `X` holds one photo in each row. Arrange the product so
    that its shape is `(n, neurons)`."""

    def layer(X, W, b, f):
        return f(W @ X + b)


@mistake("layer")
def layer_bias_outside():
    """The biases are added after the activation. They are part of the pre-activations, so they go
    inside `f`."""

    def layer(X, W, b, f):
        return f(X @ W.T) + b


@mistake("layer")
def layer_without_bias():
    """The biases are missing. Each neuron adds its own to its pre-activation, before `f`."""

    def layer(X, W, b, f):
        return f(X @ W.T)


@mistake("layer")
def layer_without_activation():
    """You returned the matrix of pre-activations. Pass it through `f` first."""

    def layer(X, W, b, f):
        return X @ W.T + b


@mistake("layer")
def layer_multiplies_elementwise():
    """`*` multiplies elementwise and adds nothing up. A layer needs a matrix product, which is
    `@`."""

    def layer(X, W, b, f):
        return f(X * W.T + b)


@mistake("layer")
def layer_activates_each_entry():
    """`f` receives each pre-activation alone, so softmax would always give 1. Build the whole
    matrix of pre-activations, and then call `f` on it."""

    def layer(X, W, b, f):
        return [[neuron(x, w, bias, f) for w, bias in zip(W, b, strict=True)] for x in X]


@mistake("layer")
def layer_activation_before_transpose():
    """`f` receives one row per neuron, so softmax would compare photos with each other. Transpose
    before you call `f`."""

    def layer(X, W, b, f):
        return f(W @ X.T + b[:, None]).T


@alternative("layer")
def layer_by_einsum():
    def layer(X, W, b, f):
        return f(np.einsum("ni,ki->nk", X, W) + b).astype(np.float32)


@alternative("layer")
def layer_row_by_row():
    def layer(X, W, b, f):
        return [f(W @ x + b).tolist() for x in X]


@alternative("layer")
def layer_from_neurons():
    def layer(X, W, b, f):
        columns = [[neuron(x, W[k], b[k], lambda z: z) for x in X] for k in range(len(W))]
        return f(np.array(columns).T)


@alternative("layer")
def layer_as_one_big_neuron():
    def layer(X, W, b, f):
        return f(neuron(X.T, W, b[:, None], lambda z: z).T)


@mistake("mlp")
def mlp_restarts_from_the_input():
    """Every layer is given the original `X`. Each one should be given the output of the layer
    before it."""

    def mlp(X, layers):
        for W, b, f in layers:
            out = layer(X, W, b, f)
        return out


@mistake("mlp")
def mlp_returns_early():
    """The result is the first layer's output. Check that the loop reaches every layer, and how far
    your `return` is indented."""

    def mlp(X, layers):
        for W, b, f in layers:
            return layer(X, W, b, f)


@mistake("mlp")
def mlp_runs_backwards():
    """You run the layers from last to first. The list is already in the order in which the batch
    meets them."""

    def mlp(X, layers):
        for W, b, f in reversed(layers):
            X = layer(X, W, b, f)
        return X


@mistake("mlp")
def mlp_skips_the_last_activation():
    """Your last layer returns its pre-activations. Here every layer uses its own `f`, the last one
    too."""

    def mlp(X, layers):
        for W, b, f in layers[:-1]:
            X = layer(X, W, b, f)
        W, b, f = layers[-1]
        return X @ W.T + b


@mistake("mlp")
def mlp_with_two_layers_only():
    """Your network always has two layers. Loop over the list, however long it is."""

    def mlp(X, layers):
        return layer(layer(X, *layers[0]), *layers[1])


@alternative("mlp")
def mlp_by_recursion():
    def mlp(X, layers):
        return mlp(layer(X, *layers[0]), layers[1:]) if layers else X


@alternative("mlp")
def mlp_without_layer():
    def mlp(X, layers):
        for W, b, f in layers:
            X = f(np.dot(X, W.T) + b)
            print("shape", X.shape)
        return X.tolist()


@alternative("mlp")
def mlp_by_reduce():
    def mlp(X, layers):
        from functools import reduce

        return reduce(lambda batch, parts: layer(batch, *parts), layers, X.astype(np.float32))


@mistake("parameters")
def channels_omitted():
    """You counted the pixels. Each pixel has three colour channels, and each of those is an
    input."""

    photo_input_count = 224 * 224
    first_layer_parameters = photo_input_count * 128 + 128
    network_parameters = first_layer_parameters + 129 * 64 + 65 * 4


@mistake("parameters")
def biases_omitted():
    """You counted only the weights. Biases are parameters too, and every neuron has one."""

    first_layer_parameters = photo_input_count * 128
    network_parameters = first_layer_parameters + 128 * 64 + 64 * 4


@mistake("parameters")
def one_bias_per_layer():
    """You gave each layer a single bias. Every neuron has its own: look at the shape of `b`."""

    first_layer_parameters = photo_input_count * 128 + 1
    network_parameters = first_layer_parameters + (128 * 64 + 1) + (64 * 4 + 1)


@mistake("parameters")
def one_bias_per_input():
    """You counted a bias for each input of a layer. Biases belong to its neurons."""

    first_layer_parameters = photo_input_count * (128 + 1)
    network_parameters = first_layer_parameters + 128 * (64 + 1) + 64 * (4 + 1)


@mistake("parameters")
def output_layer_omitted():
    """You stopped after the hidden layers. The output neurons have weights and biases too."""

    network_parameters = first_layer_parameters + 128 * 64 + 64


@mistake("parameters")
def later_sizes_multiplied():
    """You multiplied the three layer sizes together. Count each layer's weights and biases
    separately, and add the counts."""

    network_parameters = first_layer_parameters + 128 * 64 * 4


@mistake("parameters")
def first_layer_omitted():
    """You counted only the two later layers. The total includes the first layer too."""

    network_parameters = 129 * 64 + 65 * 4


@alternative("parameters")
def counts_typed_out():
    photo_input_count = 150_528
    first_layer_parameters = 19_267_712
    network_parameters = 19_276_228.0


@alternative("parameters")
def counts_by_numpy():
    sizes = np.array([np.prod([224, 224, 3]), 128, 64, 4])
    per_layer = (sizes[:-1] + 1) * sizes[1:]
    photo_input_count = sizes[0]
    first_layer_parameters = per_layer[0]
    network_parameters = per_layer.sum()


@alternative("parameters")
def counts_as_tensors():
    import torch

    photo_input_count = torch.tensor([224, 224, 3]).prod()
    first_layer_parameters = (photo_input_count + 1) * 128
    network_parameters = first_layer_parameters + 129 * 64 + 65 * 4
