"""Lab 3's wrong answers, each with its hint, and right answers written in other ways."""

from autograder.catalogue import alternative, mistake

WITHIN_TOLERANCE = "The value is within the tolerance that the question states."
EITHER_SIDE = "The question accepts the slope of either side at z = 0."
ACCEPTED_MUTANTS = {
    "kinks/...: ... > 0 -> ... >= 0": EITHER_SIDE,
    "kinks/...: z <= 0 -> z < 0": EITHER_SIDE,
    "peaks/peaks_from_a_grid: -5 -> ...": WITHIN_TOLERANCE,
    "peaks/peaks_from_a_grid: np.linspace(-5, 5, 2000) -> ...": WITHIN_TOLERANCE,
    "saturation/solution: 1 / np.sqrt(...) -> 1 // np.sqrt(...)": WITHIN_TOLERANCE,
    "saturation/saturation_from_a_grid: ...[0] -> ...[1]": WITHIN_TOLERANCE,
    "deadly_rate/solution: deadly_rate = 0.2 -> deadly_rate = 0.22": "It leaves 26 to 30 dead too.",
}


@mistake("derivation")
def inner_sign_dropped():
    """Your inner function is the mirror image of the right one. Look again at the sign of the
    exponent in the sigmoid."""
    step_inner = "1 + e^z"
    step_inner_slope = "e^z"
    step_product = "-e^z / (1 + e^z)^2"
    step_result = "-σ(1 - σ)"


@mistake("derivation")
def inner_is_part_of_denominator():
    """You named only part of the denominator. For σ to be 1/u, u has to be all of it."""
    step_inner = "e^-z"
    step_outer_slope = "-1 / (1 + u)^2"


@mistake("derivation")
def inner_is_whole_sigmoid():
    """That is the whole sigmoid. The inner function is the part that is worked out first, before 1
    is divided by it."""
    step_inner = "1 / (1 + e^-z)"


@mistake("derivation")
def exponent_derivative_forgotten():
    """The sign is wrong. An exponential needs its own chain rule: multiply by the derivative of its
    exponent."""
    step_inner_slope = "e^-z"
    step_product = "-e^-z / (1 + e^-z)^2"
    step_result = "σ(σ - 1)"


@mistake("derivation")
def constant_kept():
    """You kept the constant term. Adding a constant lifts a curve without tilting it, so it adds
    nothing to the derivative."""
    step_inner_slope = "1 - e^-z"


@mistake("derivation")
def power_rule_on_exponential():
    """You used the power rule, which is for a variable raised to a fixed power. Here the variable
    is in the exponent, so use the rule for exponentials."""
    step_inner_slope = "-z e^(-z - 1)"


@mistake("derivation")
def reciprocal_sign_lost():
    """As u grows, 1/u falls, but your derivative says that it rises. Bring the exponent down with
    its sign."""
    step_outer_slope = "1 / u^2"
    step_product = "-e^-z / (1 + e^-z)^2"
    step_result = "σ^2 - σ"


@mistake("derivation")
def reciprocal_integrated():
    """The logarithm is the function whose derivative is 1/u. You need the other direction: the
    derivative of 1/u itself."""
    step_outer_slope = "ln(u)"


@mistake("derivation")
def power_not_lowered():
    """You brought the exponent down, but left the power as it was. The power rule also lowers it by
    one."""
    step_outer_slope = "-1 / u"
    step_product = "e^-z / (1 + e^-z)"
    step_result = "1 - σ"


@mistake("derivation")
def product_sign_lost():
    """The sigmoid rises everywhere, but this derivative is negative. Count the minus signs in the
    two factors."""
    step_product = "-e^-z / (1 + e^-z)^2"


@mistake("derivation")
def derivatives_added():
    """You added the two derivatives. The chain rule multiplies them: each one scales a change in z
    in turn."""
    step_product = "-e^-z - 1 / (1 + e^-z)^2"


@mistake("derivation")
def sigma_too_early():
    """Only the last step may use σ. The steps before it show how you get there, so write them with
    the exponential or with u."""
    step_inner = step_inner_slope = step_outer_slope = step_product = step_result


@mistake("derivation")
def result_not_in_sigma():
    """The last step is to be in σ alone. Look for the sigmoid inside your step 4, and replace it
    until no z or u is left."""
    step_result = step_product


@mistake("derivation")
def result_sign_flipped():
    """This is negative for every σ between 0 and 1, but the sigmoid rises. Check the order of a
    subtraction."""
    step_result = "σ(σ - 1)"


@mistake("derivation")
def result_factor_lost():
    """A factor went missing as you rewrote step 4. A square in a denominator makes two fractions,
    and both belong in the result."""
    step_result = "1 - σ"


@alternative("derivation")
def steps_as_python():
    step_inner = "1 + np.exp(-z)"
    step_inner_slope = "-np.exp(-z)"
    step_outer_slope = "-u**-2"
    step_product = "np.exp(-z) / (1 + np.exp(-z))**2"
    step_result = "sigmoid(z) * (1 - sigmoid(z))"


@alternative("derivation")
def steps_with_labels():
    step_inner = "u = 1 + e⁻ᶻ"
    step_inner_slope = "du/dz = −e^(−z)"
    step_outer_slope = "dσ/du = −1/u²"
    step_product = "dσ/dz = (−1/u²)·(−e⁻ᶻ)"
    step_result = "σ'(z) = σ(z)(1 − σ(z))"


@alternative("derivation")
def steps_rearranged():
    step_inner = "(e^z + 1) / e^z"
    step_inner_slope = "-1 / e^z"
    step_outer_slope = "-1 / (1 + e^-z)^2"
    step_product = "e^z / (e^z + 1)^2"
    step_result = "s - s^2"


@alternative("derivation")
def steps_in_latex_with_working():
    step_inner = r"u = 1 + e^{-z}"
    step_inner_slope = r"\frac{du}{dz} = 0 + (-1) \cdot e^{-z} = -e^{-z}"
    step_outer_slope = r"-u^{-2} = -\frac{1}{u^2}"
    step_product = r"dσ/dz = dσ/du * du/dz = \frac{e^{-z}}{(1+e^{-z})^2} = σ(1 - σ)"
    step_result = r"\frac{1}{u} \cdot \frac{u-1}{u} = \sigma(z)\left(1-\sigma(z)\right)"


@mistake("own_curve")
def curve_inner_derivative_forgotten():
    """The derivative of the inner function is missing. When z moves a little, kz + c moves further,
    and the chain rule multiplies by that."""
    s = f"σ({g.k}z + {g.c})"
    curve_slope = f"{g.a} {s} (1 - {s})"


@mistake("own_curve")
def curve_height_forgotten():
    """The factor in front of σ is missing. A curve that is stretched upwards gets steeper by the
    same factor."""
    s = f"σ({g.k}z + {g.c})"
    curve_slope = f"{g.k} {s} (1 - {s})"


@mistake("own_curve")
def curve_derivative_taken_at_z():
    """You took the sigmoid's derivative at z. In your curve the sigmoid receives kz + c, so its
    derivative is needed there."""
    curve_slope = f"{g.a * g.k} σ(z) (1 - σ(z))"


@mistake("own_curve")
def curve_textbook_derivative():
    """That is the derivative of the plain sigmoid. Your curve is stretched and shifted, so apply
    the chain rule with your own numbers."""
    curve_slope = "σ(z) (1 - σ(z))"


@mistake("own_curve")
def curve_sigma_without_input():
    """Write out what each σ is applied to, in brackets and with your own numbers."""
    curve_slope = f"{g.a * g.k} σ (1 - σ)"


@mistake("own_curve")
def peak_without_steepness():
    """Your peak leaves out k. Squeezing a curve sideways makes it steeper, also at its steepest
    point."""
    curve_peak = g.a / 4


@mistake("own_curve")
def peak_is_value_there():
    """That is the value of g at its steepest point. The question asks for its derivative there."""
    curve_peak = g.a / 2


@mistake("own_curve")
def peak_is_top_of_curve():
    """That is the height that g approaches. The question asks for the top of its derivative, g′."""
    curve_peak = g.a


@mistake("own_curve")
def position_sign_flipped():
    """The peak is on the other side of zero. Put your z into kz + c, and see what the sigmoid
    receives."""
    curve_peak_at = g.c / g.k


@mistake("own_curve")
def position_not_divided():
    """You undid the shift but not the squeeze. Solve for z in full: k multiplies it."""
    curve_peak_at = -g.c


@mistake("own_curve")
def position_not_shifted():
    """The sigmoid is steepest where its own input is zero. In your curve that input is kz + c, not
    z."""
    curve_peak_at = 0


@alternative("own_curve")
def curve_with_exponentials():
    decay = f"exp(-({g.k}*z + {g.c}))"
    curve_slope = f"g'(z) = {g.a} * {g.k} * {decay} / (1 + {decay})**2"


@alternative("own_curve")
def curve_searched_on_a_grid():
    grid = np.linspace(-5, 5, 10001)
    rises = np.gradient(g(grid), grid)
    curve_peak, curve_peak_at = rises.max(), grid[[rises.argmax()]]


@alternative("own_curve")
def curve_with_cosh():
    curve_slope = f"{g.a * g.k / 4} / cosh²(({g.k}z + {g.c}) / 2)"
    curve_peak = np.float32(curve_peak)


@mistake("s_curves")
def derivative_in_z_for_sigma():
    """You put z where the formula has σ. The derivative is written in terms of the sigmoid's
    output, so compute that first."""

    def sigmoid_slope(z):
        return z * (1 - z)


@mistake("s_curves")
def derivative_overflows():
    """Far to the left the exponential overflows, and infinity over infinity is `nan`. Use the form
    of the derivative that needs only σ."""

    def sigmoid_slope(z):
        return np.exp(-z) / (1 + np.exp(-z)) ** 2


@mistake("s_curves")
def tanh_like_sigmoid():
    """You reused the sigmoid's formula with tanh in place of σ. That shortcut belongs to the
    sigmoid alone: differentiate 2σ(2z) − 1."""

    def tanh_slope(z):
        return np.tanh(z) * (1 - np.tanh(z))


@mistake("s_curves")
def tanh_chain_factor_lost():
    """Your derivative is half of what it should be. In 2σ(2z) − 1, both of the 2s scale the
    derivative."""

    def tanh_slope(z):
        return 2 * sigmoid_slope(2 * z)


@mistake("s_curves")
def derivative_from_a_library():
    """Your function calls a library that this part bans. Write the formula yourself, with NumPy and
    the supplied helpers."""

    def tanh_slope(z):
        import torch

        inputs = torch.tensor(z, requires_grad=True)
        torch.tanh(inputs).sum().backward()
        return inputs.grad


@alternative("s_curves")
def s_curves_by_symmetry():
    def sigmoid_slope(z):
        return sigmoid(z) * sigmoid(-z)

    def tanh_slope(z):
        return 4 * sigmoid_slope(2 * z)


@alternative("s_curves")
def s_curves_in_float32():
    def sigmoid_slope(z):
        print("got", z.shape)
        decay = np.exp(-np.abs(z)).astype(np.float32)
        return decay / (1 + decay) ** 2

    def tanh_slope(z):
        return (1 / np.cosh(z) ** 2).astype(np.float32)


@alternative("s_curves")
def s_curves_by_loops():
    import math

    def sigmoid_slope(z):
        slopes = [(1 - math.tanh(x / 2) ** 2) / 4 for x in z.flat]
        return np.reshape(slopes, z.shape)

    def tanh_slope(z):
        return np.vectorize(lambda x: 1 - math.tanh(x) ** 2)(z).tolist()


@mistake("s_curves")
def sigmoid_for_its_derivative():
    """You returned the sigmoid itself. Use your step 5 to get its derivative from that."""

    def sigmoid_slope(z):
        return sigmoid(z)


@mistake("s_curves")
def tanh_for_its_derivative():
    """You returned tanh itself, not its derivative."""

    def tanh_slope(z):
        return np.tanh(z)


@mistake("s_curves")
def tanh_inner_function_lost():
    """You took the sigmoid's derivative at z. In 2σ(2z) − 1 the sigmoid receives 2z, so its
    derivative is needed there."""

    def tanh_slope(z):
        return 4 * sigmoid_slope(z)


@mistake("peaks")
def value_for_derivative():
    """That is the sigmoid's value at its steepest point. The question asks for its derivative
    there."""
    sigmoid_peak = 0.5


@mistake("peaks")
def tanh_peak_halved():
    """Tanh is the sigmoid stretched upwards and squeezed sideways. You counted only one of the
    two."""
    tanh_peak = 0.5


@alternative("peaks")
def peaks_as_other_types():
    sigmoid_peak, sigmoid_peak_at = np.float32(1 / 4), 0
    tanh_peak, tanh_peak_at = 1, np.zeros(1)


@alternative("peaks")
def peaks_from_a_grid():
    grid = np.linspace(-5, 5, 2000)
    sigmoid_peak, sigmoid_peak_at = sigmoid_slope(grid).max(), grid[sigmoid_slope(grid).argmax()]
    tanh_peak, tanh_peak_at = tanh_slope(grid).max(), grid[tanh_slope(grid).argmax()]


@mistake("saturation")
def negative_side():
    """The derivative meets your floor on both sides of zero. The question asks for the positive
    side."""
    sigmoid_saturates_at = -sigmoid_saturates_at


@mistake("saturation")
def curves_swapped():
    """This is where the other S-curve meets your floor. Check which derivative function you
    searched."""
    sigmoid_saturates_at, tanh_saturates_at = tanh_saturates_at, sigmoid_saturates_at


@alternative("saturation")
def saturation_from_a_grid():
    grid = np.linspace(0, 10, 1001)
    sigmoid_saturates_at = grid[sigmoid_slope(grid) < floor_for(student_id)][0]
    tanh_saturates_at = grid[tanh_slope(grid) < floor_for(student_id)][:1]


@alternative("saturation")
def saturation_rounded():
    sigmoid_saturates_at = round(float(sigmoid_saturates_at), 2)
    tanh_saturates_at = round(float(tanh_saturates_at), 2)


@mistake("kinks")
def relu_for_its_derivative():
    """You returned ReLU's value. Its derivative is how fast that value grows, which is the same all
    along a straight line."""

    def relu_slope(z):
        return np.maximum(z, 0)


@mistake("kinks")
def sign_for_derivative():
    """Left of zero ReLU is flat, not falling. The sign of z is the derivative of |z|."""

    def relu_slope(z):
        return np.sign(z)


@mistake("kinks")
def input_overwritten():
    """Assigning into `z` changes the caller's array, which the network still needs. Build a new
    array."""

    def relu_slope(z):
        z[z > 0] = 1
        z[z <= 0] = 0
        return z


@mistake("kinks")
def kink_averaged():
    """At exactly zero you gave a value between the two derivatives. Choose one side."""

    def relu_slope(z):
        return np.heaviside(z, 0.5)


@mistake("kinks")
def alpha_times_input():
    """Left of zero you returned leaky ReLU's value, αz. You need the derivative of that line."""

    def leaky_relu_slope(z, alpha=0.01):
        return np.where(z > 0, 1.0, alpha * z)


@mistake("kinks")
def alpha_ignored():
    """Left of zero you always return the default. Use the `alpha` that is passed in."""

    def leaky_relu_slope(z, alpha=0.01):
        return np.where(z > 0, 1.0, 0.01)


@alternative("kinks")
def kinks_from_the_right():
    def relu_slope(z):
        return z >= 0

    def leaky_relu_slope(z, alpha=0.01):
        return np.where(z < 0, alpha, 1)


@alternative("kinks")
def leak_built_on_relu():
    def relu_slope(z):
        return (z > 0).astype(np.float32)

    def leaky_relu_slope(z, alpha=0.01):
        return alpha + (1 - alpha) * relu_slope(z)


@alternative("kinks")
def kinks_by_loops():
    def relu_slope(z):
        return np.reshape([1 if x > 0 else 0 for x in z.flat], z.shape).tolist()

    def leaky_relu_slope(z, alpha=0.01):
        slopes = np.ones_like(z)
        slopes[z <= 0] = alpha
        print(slopes)
        return slopes


@mistake("kinks")
def vectorize_truncates():
    """Left of zero your result is 0, but only when the first entry of z is positive. `np.vectorize`
    takes its dtype from the first result, and an integer 1 makes it truncate `alpha`. Return
    1.0."""

    def leaky_relu_slope(z, alpha=0.01):
        return np.vectorize(lambda value: 1 if value > 0 else alpha)(z)


@mistake("gates")
def derivatives_multiplied():
    """You multiplied the derivatives of the two factors. That is the rule for a function of a
    function; a product needs the product rule, with two terms."""

    def silu_slope(z):
        return 1 * sigmoid_slope(z)

    def gelu_slope(z):
        return 1 * normal_pdf(z)


@mistake("gates")
def gate_treated_as_constant():
    """You treated the gating function as a constant. It changes with z too, which adds a second
    term."""

    def silu_slope(z):
        return sigmoid(z)

    def gelu_slope(z):
        return normal_cdf(z)


@mistake("gates")
def factor_z_lost():
    """In the term where the gating function is differentiated, the other factor, z, stays as it is.
    Yours has gone."""

    def silu_slope(z):
        return sigmoid(z) + sigmoid_slope(z)

    def gelu_slope(z):
        return normal_cdf(z) + normal_pdf(z)


@mistake("gates")
def z_treated_as_constant():
    """You differentiated the gating function alone. The factor z has a derivative too, which adds a
    second term."""

    def silu_slope(z):
        return z * sigmoid_slope(z)

    def gelu_slope(z):
        return z * normal_pdf(z)


@mistake("gates")
def cdf_and_pdf_swapped():
    """Two functions are swapped. `normal_cdf` is the gating function, and `normal_pdf` is its
    derivative."""

    def gelu_slope(z):
        return normal_pdf(z) + z * normal_cdf(z)


@alternative("gates")
def gates_factored_and_tanh_form():
    def silu_slope(z):
        return sigmoid(z) * (1 + z * (1 - sigmoid(z)))

    def gelu_slope(z):
        scale = np.sqrt(2 / np.pi)
        inner = scale * (z + 0.044715 * z**3)
        inner_slope = scale * (1 + 3 * 0.044715 * z**2)
        return (1 + np.tanh(inner) + z * tanh_slope(inner) * inner_slope) / 2


@alternative("gates")
def gates_with_math():
    import math

    def silu_slope(z):
        return ((1 + np.exp(-z) * (1 + z)) / (1 + np.exp(-z)) ** 2).tolist()

    def gelu_slope(z):
        gate = np.vectorize(lambda x: (1 + math.erf(x / math.sqrt(2))) / 2)(z)
        return gate + z * np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)


@alternative("gates")
def gates_in_float32():
    def silu_slope(z):
        gate = sigmoid(z)
        return (z * gate + gate * (1 - z * gate)).astype(np.float32)

    def gelu_slope(z):
        print(z)
        return (z * normal_pdf(z) + 1 - normal_cdf(-z)).astype(np.float32)


@mistake("gates")
def silu_for_its_derivative():
    """You returned SiLU itself. Differentiate it with the product rule."""

    def silu_slope(z):
        return z * sigmoid(z)


@mistake("gates")
def gelu_for_its_derivative():
    """You returned GELU itself. Differentiate it with the product rule."""

    def gelu_slope(z):
        return z * normal_cdf(z)


@mistake("bound")
def bound_times_ten():
    """You added the ten derivatives. The chain rule multiplies them."""
    ten_slope_bound = 0.25 * 10


@mistake("bound")
def bound_from_value():
    """You multiplied ten of the sigmoid's values at zero. The factors are its derivatives."""
    ten_slope_bound = 0.5**10


@mistake("bound")
def bound_of_nine():
    """That is the product of nine derivatives. Each of the ten layers has its own."""
    ten_slope_bound = 0.25**9


@alternative("bound")
def bound_rounded():
    ten_slope_bound = 9.5e-7


@alternative("bound")
def one_in_a_million():
    ten_slope_bound = 0.000001


@alternative("bound")
def bound_multiplied_out():
    ten_slope_bound = np.prod(sigmoid_slope(np.zeros(10)))


@alternative("bound")
def bound_in_quotes():
    ten_slope_bound = "(1/4)^10 ≈ 9.5 × 10⁻⁷"


@mistake("step_back")
def weights_transposed():
    """`W.T` carries values forwards, from inputs to neurons. The gradient goes the other way:
    compare the shapes."""

    def step_back(G, W, Z, slope):
        return (G * slope(Z)) @ W.T


@mistake("step_back")
def activation_skipped():
    """The gradient went through the weights but not through the activation. Use `slope` and `Z`."""

    def step_back(G, W, Z, slope):
        return G @ W


@mistake("step_back")
def derivative_taken_at_the_gradient():
    """You took the derivative at `G`. A neuron's derivative depends on its pre-activation, which is
    in `Z`."""

    def step_back(G, W, Z, slope):
        return (G * slope(G)) @ W


@mistake("step_back")
def steps_in_forward_order():
    """You went through the weights first. In the backward pass, the gradient meets the activation
    first, while there is still one column per neuron."""

    def step_back(G, W, Z, slope):
        return (G @ W) * slope(Z)


@mistake("step_back")
def gradient_overwritten():
    """`*=` changes the caller's array. Use `*`, which makes a new one."""

    def step_back(G, W, Z, slope):
        G *= slope(Z)
        return G @ W


@alternative("step_back")
def step_back_by_einsum():
    def step_back(G, W, Z, slope):
        return np.einsum("pn,pn,ni->pi", G, slope(Z), W).astype(np.float32)


@alternative("step_back")
def step_back_by_rows():
    def step_back(G, W, Z, slope):
        return [list(W.T @ (row * slope(z))) for row, z in zip(G, Z, strict=True)]


@alternative("step_back")
def step_back_as_tensor():
    def step_back(G, W, Z, slope):
        import torch

        print(G.shape, W.shape)
        return torch.tensor(G * slope(Z)) @ torch.tensor(W)


@mistake("step_back")
def averaged_over_the_batch():
    """You divided by the number of photos. Each photo has its own row of the result, so nothing is
    averaged here."""

    def step_back(G, W, Z, slope):
        return (G * slope(Z)) @ W / len(G)


@mistake("step_back")
def pre_activation_for_derivative():
    """You multiplied the gradient by `Z` itself. It is multiplied by the derivative at `Z`, which
    `slope` computes."""

    def step_back(G, W, Z, slope):
        return (G * Z) @ W


@mistake("step_back")
def weights_skipped():
    """The gradient went through the activation but not through the weights. The result needs one
    column per input."""

    def step_back(G, W, Z, slope):
        return G * slope(Z)


@mistake("step_back")
def weights_multiplied_entrywise():
    """`*` with `W` multiplies matching entries. Adding over the neurons takes a matrix product,
    `@`."""

    def step_back(G, W, Z, slope):
        return G * slope(Z) * W


@mistake("reading")
def log_axis_misread():
    """Look at the left edge of the picture, with the box unticked: that is the input. The lowest
    line there has the smallest gradient, and each tick down is many times smaller."""
    faintest_network = "tanh"


@mistake("reading")
def relu_saturates():
    """ReLU's derivative does not shrink as z grows. Ask what else multiplies the gradient in each
    layer, and what the box changed."""
    relu_fades_because = "saturation"


@mistake("reading")
def scale_turns_neurons_off():
    """Scaling every weight leaves the sign of each z alone, so the very same neurons are inactive.
    Ask what else multiplies the gradient."""
    relu_fades_because = "more neurons off"


@alternative("reading")
def reading_spelled_differently():
    faintest_network, relu_fades_because = " Sigmoid ", "Small_Weights"


@alternative("reading")
def cause_in_other_words():
    relu_fades_because = "smaller weights"


@mistake("dead_neurons")
def sparse_for_dead():
    """You marked every neuron that is inactive for some photo. That is healthy: a dead neuron is
    inactive for all of them."""

    def dead_neurons(Z):
        return (Z <= 0).any(axis=0)


@mistake("dead_neurons")
def dead_photos():
    """You gave one answer per photo. Reduce over the photos, so that one answer per neuron is
    left."""

    def dead_neurons(Z):
        return (Z <= 0).all(axis=1)


@mistake("dead_neurons")
def zero_counted_as_on():
    """A z of exactly 0 gives an output of 0, so it counts as inactive."""

    def dead_neurons(Z):
        return (Z < 0).all(axis=0)


@mistake("dead_neurons")
def dead_on_average():
    """A neuron whose average z is negative can still be active for a few photos, and learn from
    them. Look at every photo."""

    def dead_neurons(Z):
        return Z.mean(axis=0) <= 0


@mistake("dead_neurons")
def dead_as_indexes():
    """You returned the indexes of the dead neurons. Return one True or False for every neuron."""

    def dead_neurons(Z):
        return np.flatnonzero((Z <= 0).all(axis=0))


@alternative("dead_neurons")
def dead_by_maximum():
    def dead_neurons(Z):
        return Z.max(axis=0) <= 0


@alternative("dead_neurons")
def dead_by_loop():
    def dead_neurons(Z):
        return [not any(z > 0 for z in column) for column in Z.T]


@alternative("dead_neurons")
def dead_as_tensor():
    def dead_neurons(Z):
        import torch

        return torch.relu(torch.tensor(Z)).sum(dim=0) == 0


@mistake("dead_neurons")
def photos_not_reduced():
    """You returned one value per photo and neuron. Reduce each column to a single True or False."""

    def dead_neurons(Z):
        return Z <= 0


@mistake("deadly_rate")
def rate_too_low():
    """This learning rate leaves too many neurons alive. Raise it."""
    deadly_rate = 0.05


@mistake("deadly_rate")
def rate_too_high():
    """This learning rate kills nearly every neuron. Lower it, so that a few are left."""
    deadly_rate = 0.35


@mistake("deadly_rate")
def rate_out_of_range():
    """This is outside the slider's range. Give the learning rate itself: above 0, and at most
    0.4."""
    deadly_rate = 28


@alternative("deadly_rate")
def another_deadly_rate():
    deadly_rate = np.float32(0.21)


@mistake("rescue")
def more_steps_of_zero_gradient():
    """A dead ReLU neuron has derivative 0 for every photo, so its gradient is 0 at every step. More
    steps of nothing change nothing."""
    working_rescue = "more steps"


@mistake("rescue")
def prevention_for_cure():
    """A lower rate would have prevented the deaths, and it helps the survivors. But any rate times
    a gradient of 0 is 0, so the dead stay dead."""
    working_rescue = "lower rate"


@alternative("rescue")
def rescue_spelled_differently():
    working_rescue = "Leaky-ReLU"


@alternative("rescue")
def rescue_for_short():
    working_rescue = "leaky"
