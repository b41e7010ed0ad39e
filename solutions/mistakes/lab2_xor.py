"""Wrong answers to lab 2, each with its hint, and right ones that are written differently."""

from autograder.catalogue import alternative, mistake

# The first three questions have many right answers, and their checks run whatever was typed.
ACCEPTED_MUTANTS = {
    "gates/...": "The weights still give the gate's truth table.",
    "own_weights/...": "The weights still classify the four orders with the margin.",
    "fit_curve/...": "The knots still keep the error within the tolerance.",
    "broken_bias/broken_as_a_set: 1 + np.exp(5) -> ...": "The value is right to within 0.0001.",
    "join_dots/dots_by_loop: [*v, 0] -> ...": "That neuron is 0 up to the last point.",
}


@mistake("fires")
def fires_at_zero():
    """Your neuron fires when the pre-activation is exactly 0. It should fire only above 0."""

    def fires(X, w, b):
        return X @ w + b >= 0


@mistake("fires")
def bias_ignored():
    """The bias is missing from your pre-activation. Add it before you compare with 0."""

    def fires(X, w, b):
        return X @ w > 0


@mistake("fires")
def bias_as_threshold():
    """You compare the weighted sum with `b`, which subtracts the bias. Add the bias to the sum,
    then compare with 0."""

    def fires(X, w, b):
        return X @ w > b


@mistake("fires")
def pre_activations_returned():
    """These are the pre-activations. A threshold neuron goes one step further, and turns each into
    a 0 or a 1."""

    def fires(X, w, b):
        return X @ w + b


@mistake("fires")
def products_not_added():
    """`X * w` multiplies entry by entry and never adds up a row. Each row needs one pre-activation:
    see `@`."""

    def fires(X, w, b):
        return X * w + b > 0


@mistake("fires")
def if_on_an_array():
    """An `if` makes one decision, but there is a pre-activation for every row. Compare the whole
    array with 0 and return the result."""

    def fires(X, w, b):
        return 1 if X @ w + b > 0 else 0


@alternative("fires")
def fires_by_loop():
    def fires(X, w, b):
        return [1 if sum(x * k for x, k in zip(row, w, strict=True)) + b > 0 else 0 for row in X]


@alternative("fires")
def fires_as_bools():
    def fires(X, w, b):
        print("shape", X.shape)
        return np.dot(X, w) > -b


@alternative("fires")
def fires_as_tensor():
    def fires(X, w, b):
        return (torch.tensor(X).float() @ torch.tensor(w).float() + b > 0).float()


@mistake("fires")
def sign_returned():
    """A quiet neuron outputs 0, and yours outputs -1 where the pre-activation is negative."""

    def fires(X, w, b):
        return np.sign(X @ w + b)


@mistake("fires")
def threshold_at_one_half():
    """Your neuron stays quiet for small positive pre-activations. The threshold is 0; 0.5 is the
    threshold for a sigmoid's output."""

    def fires(X, w, b):
        return X @ w + b > 0.5


@mistake("gates")
def corner_on_the_boundary():
    """A corner that should fire has a pre-activation of exactly 0, and 0 does not fire. Move the
    bias so that the decision boundary passes between the corners."""
    and_neuron = [1, 1, -2]


@mistake("gates")
def threshold_typed_as_bias():
    """Your bias has the wrong sign. It is added to the weighted sum, so a neuron that is harder to
    fire has a lower bias."""
    or_neuron = [1, 1, 0.5]


@mistake("gates")
def nand_with_positive_weights():
    """With positive weights, turning an input on can only raise the pre-activation. NAND has to go
    quiet as its inputs turn on, and no bias can do that for it."""
    nand_neuron = [1, 1, 1.5]


@alternative("gates")
def gates_with_quiet_corners_on_the_boundary():
    and_neuron, or_neuron, nand_neuron = (1, 1, -1), (1, 1, 0), (-1, -1, 2)


@alternative("gates")
def gates_as_arrays():
    and_neuron = np.array([0.3, 0.7, -0.8], dtype=np.float32)
    or_neuron = torch.tensor([20, 30, -10])
    nand_neuron = -and_neuron


@mistake("inequalities")
def zero_on_the_wrong_side():
    """Look at a pre-activation of exactly 0. The neuron stays quiet there, so one kind of
    constraint allows 0 and the other does not."""
    needs_00, needs_11 = "b < 0", "w1 + w2 + b < 0"


@mistake("inequalities")
def inequality_reversed():
    """One inequality points the wrong way. Read XOR's column again: it fires when exactly one input
    is on."""
    needs_11 = "w1 + w2 + b > 0"


@mistake("inequalities")
def weights_swapped():
    """The weights are swapped. In the corner (0, 1) it is the second input that is on, and each
    weight goes with its own input."""
    needs_01, needs_10 = "w1 + b > 0", "w2 + b > 0"


@mistake("inequalities")
def bias_left_out():
    """The bias is not multiplied by an input, so it is part of the pre-activation at every
    corner."""
    needs_01, needs_10 = "w2 > 0", "w1 > 0"


@alternative("inequalities")
def inequalities_unsimplified():
    needs_00, needs_01 = "0*w1 + 0*w2 + b <= 0", "0w1 + 1w2 + b > 0"
    needs_10, needs_11 = "w1*1 + w2*0 + b > 0", "w1(1) + w2(1) + b <= 0"


@alternative("inequalities")
def inequalities_rearranged():
    needs_00, needs_01, needs_10, needs_11 = "0 ≥ b", " W2 > -b", "−b < w_1", "w₁ + w₂ ≤ -b"


@alternative("inequalities")
def inequalities_in_latex_with_working():
    needs_00, needs_01 = r"0 \cdot w_1 + 0 \cdot w_2 + b = b \le 0", "z = w_{2} + b > 0"
    needs_10, needs_11 = r"$w_1 + b \gt 0$", "w1 + w2 + b <= 0 => w1 + w2 <= -b"


@mistake("contradiction")
def bias_added_once():
    """Each of the two inequalities has its own `b`. Count it as you count the weights when you add
    them."""
    firing_sum, quiet_sum = "w1 + w2 + b > 0", "w1 + w2 + b <= 0"


@mistake("contradiction")
def sum_changes_its_comparison():
    """The terms are right, but the comparison has changed. A sum keeps the comparison of the two
    inequalities that went into it, including whether 0 is allowed."""
    quiet_sum = "w1 + w2 + 2*b < 0"


@alternative("contradiction")
def sums_unsimplified():
    firing_sum, quiet_sum = "(w2 + b) + (w1 + b) > 0 + 0", "b + w1 + w2 + b <= 0"


@alternative("contradiction")
def sums_rearranged():
    firing_sum, quiet_sum = "w1 + w2 > -2b", "(w1 + w2)/2 + b ≤ 0"


@mistake("trace")
def negative_hidden_value():
    """A hidden value is negative, so its ReLU was skipped. ReLU replaces it by 0."""
    traced_hidden = [[0, -1], [1, 0], [1, 0], [2, 1]]


@mistake("trace")
def hidden_bias_skipped():
    """Your two hidden neurons always agree. The second has its own bias, which is added before the
    ReLU."""
    traced_hidden = [[0, 0], [1, 1], [1, 1], [2, 2]]


@mistake("trace")
def relu_as_a_threshold():
    """You capped the hidden values at 1, as a threshold neuron would. ReLU leaves a positive number
    as it is."""
    traced_hidden = [[0, 0], [1, 0], [1, 0], [1, 1]]


@mistake("trace")
def output_bias_skipped():
    """Every logit is off by the same amount: the output neuron has a bias too."""
    traced_scores = [0, 2, 2, 0]


@mistake("trace")
def outputs_rounded_to_decisions():
    """These are the yes or no decisions. The outputs are the sigmoid's values, which lie between 0
    and 1."""
    traced_outputs = [0, 1, 1, 0]


@mistake("trace")
def sigmoid_of_minus_z():
    """Your outputs fall as the logit rises. Check the minus sign in the sigmoid's exponent."""
    traced_outputs = 1 / (1 + np.exp(traced_scores))


@alternative("trace")
def trace_by_numpy():
    traced_hidden = np.maximum(np.array([[0], [1], [1], [2]]) + np.array([0, -1]), 0)
    traced_scores = traced_hidden @ np.array([[2], [-4]]) - 1
    traced_outputs = torch.sigmoid(torch.tensor(traced_scores).float())


@alternative("trace")
def trace_in_tuples():
    traced_hidden = ((0, 0), (1, 0), (1, 0), (2, 1))
    traced_outputs = (0.269, 0.731, 0.731, 0.269)


@mistake("broken_bias")
def logit_for_output():
    """That is the logit z. The output is the sigmoid of it."""
    broken_output = -5


@mistake("broken_bias")
def output_bias_zeroed_too():
    """The output neuron's bias is missing. Only the second hidden neuron's bias changes."""
    broken_output = 0.018


@mistake("broken_bias")
def changed_taken_for_wrong():
    """The output at (1, 1) changes, but compare its decision with XOR's. Then trace the other three
    corners, where the second neuron used to output 0."""
    broken_corners = [(1, 1)]


@alternative("broken_bias")
def broken_as_a_set():
    broken_output, broken_corners = 1 / (1 + np.exp(5)), {(1, 0), (0, 1)}


@alternative("broken_bias")
def broken_as_arrays():
    broken_output, broken_corners = torch.tensor([6.7e-3]), np.array([[1.0, 0.0], [0.0, 1.0]])


@mistake("rescale")
def multiplied_by_the_gap():
    """Multiplying by the gap pushes the two levels further apart. The scale has to shrink that gap
    to 1."""
    level_scale = detectors.on - detectors.off
    level_shift = -detectors.off * level_scale


@mistake("rescale")
def divided_by_the_on_level():
    """Dividing by the on level would work if off were 0. Here it is the distance between the two
    levels that has to become 1."""
    level_scale = 1 / detectors.on
    level_shift = -detectors.off * level_scale


@mistake("rescale")
def shift_not_scaled():
    """The shift is added after the scaling, so it has to cancel the scaled off level, and yours
    cancels the raw one."""
    level_shift = -detectors.off


@mistake("rescale")
def shift_in_the_wrong_direction():
    """Your shift has the right size, but moves the off level away from 0. Check its sign."""
    level_shift = detectors.off * level_scale


@alternative("rescale")
def rescale_by_fitting_a_line():
    pairs = zip(detectors.off, detectors.on, strict=True)
    level_scale, level_shift = zip(*(np.polyfit(pair, [0, 1], 1) for pair in pairs), strict=True)


@alternative("rescale")
def rescale_as_tensors():
    level_scale, level_shift = torch.tensor(level_scale).float(), torch.tensor(level_shift).float()


@mistake("own_weights")
def textbook_weights():
    """The textbook's hidden layer expects inputs of 0 and 1, and your detectors report other
    levels. Work your scales and shifts into its weights and biases."""
    own_W, own_b, own_v, own_c = [[1, 1], [1, 1]], [0, -1], [2, -4], -1


@mistake("own_weights")
def shifts_left_out():
    """These weights would work if both off levels were 0. Both of your shifts belong in each hidden
    neuron's bias."""
    own_b = [0, -1]


@mistake("own_weights")
def opposite_rule():
    """You have separated the orders, but risky and fine are swapped. Read your rule again, and
    think about what changes the sign of every logit."""
    own_v, own_c = -np.array(own_v), -own_c


@mistake("own_weights")
def margin_too_small():
    """Every order is on its correct side, but some are too close to 0. Keep the hidden layer. Try
    scaling up the output weights and the output bias together."""
    own_v, own_c = np.array(own_v) / 2, own_c / 2


@mistake("own_weights")
def neurons_in_columns():
    """Your numbers work if `own_W` is transposed. Each row holds one hidden neuron's weights, from
    x1 and from x2."""
    own_W = np.array(own_W).T


@mistake("own_weights")
def no_kink_between_orders():
    """Each hidden neuron is active for all four orders or for none, so the network is still linear
    there. Move a bias until a kink falls between your orders."""
    own_b = [1, 2]


@alternative("own_weights")
def weights_from_the_difference():
    across = per_level * [1, -1]
    own_W, own_b = np.array([across, -across]), np.array([-across, across]) @ mine.off
    own_v, own_c = np.array([[5, 5]]) * stretch, [-2.5 * stretch]


@alternative("own_weights")
def weights_as_tensors():
    own_W, own_b = torch.tensor(np.array(own_W)).float(), torch.tensor(own_b).float()
    own_v, own_c = tuple(own_v), np.float32(own_c)


@mistake("sequential")
def no_grad_left_out():
    """PyTorch will not overwrite a trainable weight while it is recording. Do the copying inside
    `with torch.no_grad():`."""

    def as_sequential(W, b, v, c):
        model = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 1), nn.Sigmoid())
        model[0].weight.copy_(torch.tensor(W))
        return model


@mistake("sequential")
def array_not_made_a_tensor():
    """`copy_` takes a tensor, and you gave it a NumPy array or a number. Wrap it in
    `torch.tensor`."""

    def as_sequential(W, b, v, c):
        model = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 1), nn.Sigmoid())
        with torch.no_grad():
            model[0].weight.copy_(W)
        return model


@mistake("sequential")
def relu_taken_for_the_output_layer():
    """The ReLU is layer 1, and it has no weights. The second Linear is the layer after it."""

    def as_sequential(W, b, v, c):
        model = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 1), nn.Sigmoid())
        with torch.no_grad():
            model[1].weight.copy_(torch.tensor(v))
        return model


@mistake("sequential")
def biases_left_random():
    """The weights are right, but the biases are not. Each Linear starts with a random bias, which
    needs overwriting too."""

    def as_sequential(W, b, v, c):
        model = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 1), nn.Sigmoid())
        model[0].weight.data, model[2].weight.data = torch.Tensor(W), torch.Tensor(v[None])
        return model


@mistake("sequential")
def weight_transposed():
    """`nn.Linear` keeps one row for each neuron, as `W` does, so `W` goes in without a
    transpose."""

    def as_sequential(W, b, v, c, build=as_sequential):
        return build(W.T, b, v, c)


@mistake("sequential")
def sigmoid_left_out():
    """Your model stops at the logit z. It needs a last layer that turns the logit into p."""

    def as_sequential(W, b, v, c, build=as_sequential):
        return build(W, b, v, c)[:3]


@mistake("sequential")
def relu_left_out():
    """`nn.Linear` only multiplies and adds. The nonlinearity is a layer of its own, between the
    two."""

    def as_sequential(W, b, v, c, build=as_sequential):
        first, _, second, last = build(W, b, v, c)
        return nn.Sequential(first, second, last)


@mistake("sequential")
def parameters_frozen():
    """Turning off `requires_grad` stops training for good. `torch.no_grad()` pauses the recording
    only while you copy."""

    def as_sequential(W, b, v, c, build=as_sequential):
        return build(W, b, v, c).requires_grad_(False)


@mistake("sequential")
def precisions_mixed():
    """Your model cannot run, because it mixes 64-bit floats, which NumPy uses, with PyTorch's usual
    32-bit ones. Fill the layers with `copy_`, which converts, or return `model.float()`."""

    def as_sequential(W, b, v, c):
        model = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 1), nn.Sigmoid())
        model[0].weight.data, model[0].bias.data = torch.tensor(W), torch.tensor(b)
        model[2].weight.data, model[2].bias.data = torch.tensor(v[None]), torch.tensor([c])
        return model


@alternative("sequential")
def sequential_with_new_parameters():
    def as_sequential(W, b, v, c):
        first, second = nn.Linear(2, 2), nn.Linear(2, 1)
        first.weight, first.bias = nn.Parameter(torch.tensor(W)), nn.Parameter(torch.tensor(b))
        second.weight = nn.Parameter(torch.tensor(v[None]))
        second.bias = nn.Parameter(torch.tensor([c], dtype=torch.float64))
        return nn.Sequential(first, nn.ReLU(inplace=True), second, nn.Sigmoid())


@alternative("sequential")
def sequential_from_a_state_dict():
    def as_sequential(W, b, v, c):
        model = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 1), nn.Sigmoid())
        state = {"0.weight": W, "0.bias": b, "2.weight": v[None], "2.bias": [c]}
        model.load_state_dict({name: torch.tensor(part) for name, part in state.items()})
        print(model)
        return model.eval()


@alternative("sequential")
def sequential_by_slices():
    @torch.no_grad()
    def as_sequential(W, b, v, c):
        model = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 1), nn.Sigmoid())
        for parameter, given in zip(model.parameters(), (W, b, v, c), strict=True):
            parameter[:] = torch.as_tensor(given)
        return model


@mistake("collapse")
def matrices_in_reading_order():
    """The matrices are in the wrong order. The layer that acts first stands next to x, on the right
    of the product."""

    def collapse(W1, b1, W2, b2):
        return W1 @ W2, W2 @ b1 + b2


@mistake("collapse")
def entrywise_product():
    """`*` multiplies matching entries. Running one layer after another is the matrix product,
    `@`."""

    def collapse(W1, b1, W2, b2):
        return W2 * W1, W2 @ b1 + b2


@mistake("collapse")
def biases_simply_added():
    """The first bias is part of h, so it passes through the second layer's weights before the
    second bias joins it."""

    def collapse(W1, b1, W2, b2):
        return W2 @ W1, b1 + b2


@mistake("collapse")
def first_bias_dropped():
    """The first layer's bias has gone missing. Follow x = 0 through both layers to see where it
    ends up."""

    def collapse(W1, b1, W2, b2):
        return W2 @ W1, b2


@mistake("collapse")
def second_bias_dropped():
    """You carried the first bias through, but the second layer adds a bias of its own."""

    def collapse(W1, b1, W2, b2):
        return W2 @ W1, W2 @ b1


@alternative("collapse")
def collapse_by_loops():
    def collapse(W1, b1, W2, b2):
        W = [[sum(row * column) for column in W1.T] for row in W2]
        return [W, [sum(row * b1) + bias for row, bias in zip(W2, b2, strict=True)]]


@alternative("collapse")
def collapse_in_torch():
    def collapse(W1, b1, W2, b2):
        W1, b1, W2, b2 = (torch.tensor(part).float() for part in (W1, b1, W2, b2))
        return torch.mm(W2, W1), torch.addmv(b2, W2, b1)


@alternative("collapse")
def collapse_with_a_bias_column():
    def collapse(W1, b1, W2, b2):
        both = W2.dot(np.column_stack([W1, b1]))
        print(both)
        return both[:, :-1], both[:, -1] + b2


@mistake("collapse")
def both_biases_multiplied():
    """The second bias is added after the second layer's weights, so they do not multiply it."""

    def collapse(W1, b1, W2, b2):
        return W2 @ W1, W2 @ (b1 + b2)


@mistake("collapse")
def bias_on_the_left():
    """The first bias is on the wrong side of `W2`. It is part of h, and the layer computes
    `W2 @ h`."""

    def collapse(W1, b1, W2, b2):
        return W2 @ W1, b1 @ W2 + b2


@mistake("no_bend")
def depth_taken_for_nonlinearity():
    """Linear layers collapse into one, however many there are. This network has a straight decision
    boundary, and your inequalities apply to it."""
    most_corners_right = 4


@mistake("no_bend")
def line_taken_for_guessing():
    """A line cannot get every corner, but it beats guessing. Compare XOR's column with those of the
    gates that you built."""
    most_corners_right = 2


@alternative("no_bend")
def count_as_a_float():
    most_corners_right = np.float32(3)


@alternative("no_bend")
def count_in_quotes():
    most_corners_right = "4 - 1 = 3"


@mistake("training")
def spare_neurons_thought_useless():
    """Two neurons are enough to hold a solution, but each extra one is another chance of a useful
    initialisation. Compare the bars again."""
    wider_layer_succeeds = "no change"


@mistake("training")
def not_found_taken_for_impossible():
    """The textbook network solves XOR with two hidden neurons, so good weights exist. Look at what
    the loss does in the runs that miss them."""
    width_two_fails_because = "too small"


@mistake("training")
def overfitting_blamed():
    """An overfitted network does well on its training examples. These runs fail on the very four
    corners that they were trained on."""
    width_two_fails_because = "overfitting"


@alternative("training")
def choices_spelled_differently():
    wider_layer_succeeds, width_two_fails_because = "More_Often ", " STUCK"


@mistake("training")
def bars_misread():
    """Each bar counts the runs that solve XOR, not those that fail. Compare the bars for widths 2
    and 16."""
    wider_layer_succeeds = "less often"


@mistake("join_dots")
def slopes_as_output_weights():
    """Earlier neurons keep rising after a new one becomes active, so their slopes add up. Each
    output weight has to supply only the change of slope."""

    def join_dots(xs, ys):
        return np.ones(len(xs) - 1), -xs[:-1], np.diff(ys) / np.diff(xs), ys[0]


@mistake("join_dots")
def rise_without_run():
    """This works only when the points are 1 apart. A slope is the rise divided by the run."""

    def join_dots(xs, ys):
        return np.ones(len(xs) - 1), -xs[:-1], np.diff(np.diff(ys), prepend=0), ys[0]


@mistake("join_dots")
def knots_as_biases():
    """Your kinks are at the mirror images of the points. A kink is where `w * x + b` is 0: solve
    that for `b`."""

    def join_dots(xs, ys, build=join_dots):
        w, _, v, c = build(xs, ys)
        return w, xs[:-1], v, c


@mistake("join_dots")
def starting_height_lost():
    """The shape is right, but it starts at height 0. Every neuron outputs 0 at the first point, so
    the output bias has to supply that height."""

    def join_dots(xs, ys, build=join_dots):
        return *build(xs, ys)[:3], 0


@mistake("join_dots")
def first_neuron_missing():
    """Your network is flat until the second point. The first segment needs a neuron too, which
    takes the slope from 0 to that segment's."""

    def join_dots(xs, ys):
        return np.ones(len(xs) - 2), -xs[1:-1], np.diff(np.diff(ys) / np.diff(xs)), ys[0]


@alternative("join_dots")
def dots_by_loop():
    def join_dots(xs, ys):
        v = []
        for i in range(len(xs) - 1):
            v.append((ys[i + 1] - ys[i]) / (xs[i + 1] - xs[i]) - sum(v))
        return [1] * len(xs), [-x for x in xs], [*v, 0], float(ys[0])


@alternative("join_dots")
def points_by_solving_with_negative_weights():
    def join_dots(xs, ys):
        hidden = np.maximum(xs[1:] - xs[:-1, None], 0)
        return -np.ones(len(xs) - 1), xs[1:], np.linalg.solve(hidden, ys[:-1] - ys[-1]), ys[-1]


@alternative("join_dots")
def dots_as_torch_shapes():
    def join_dots(xs, ys):
        xs, ys = torch.tensor(xs).float(), torch.tensor(ys).float()
        v = torch.diff(ys.diff() / xs.diff(), prepend=torch.zeros(1))
        return torch.full((len(v), 1), 2.0), -2 * xs[:-1], v[None] / 2, ys[:1]


@mistake("fit_curve")
def evenly_spaced_knots():
    """Evenly spaced knots spend most of your neurons on hours where the curve is flat. Move them to
    where its slope changes."""
    rush_knots = np.linspace(0, 24, 11)


@mistake("fit_curve")
def too_many_knots():
    """More knots would fit any curve, but each one costs a neuron. Drop those on flat or straight
    stretches. The two ends count towards the limit."""
    rush_knots = np.linspace(0, 24, 100)


@mistake("fit_curve")
def day_not_covered():
    """The network has to follow the curve all day, so the first knot is hour 0 and the last is hour
    24."""
    rush_knots = rush_knots[1:-1]


@alternative("fit_curve")
def fewer_knots_unsorted():
    offsets = rush.spread * np.array([0.4, 1.3, 2])
    rush_knots = np.r_[0, 24, rush.peak, rush.peak + offsets, rush.peak - offsets]


@alternative("fit_curve")
def knots_rounded():
    rush_knots = tuple(round(float(knot), 1) for knot in rush_knots)


@mistake("depth")
def layers_counted_as_neurons():
    """That is the number of layers. Count the ReLUs in one fold."""
    deep_neurons = 10


@mistake("depth")
def peaks_counted_as_pieces():
    """That is the number of peaks. Each peak has a rising piece and a falling one."""
    wide_neurons = 512


@mistake("depth")
def pieces_thought_to_add():
    """A new layer does not add a fixed number of pieces: it folds every piece that is already
    there. Count them in the third picture."""
    wide_neurons = 20


@mistake("depth")
def caret_for_a_power():
    """If you typed `^` for a power, Python read it as exclusive or: a power is `**`. If you counted
    the third picture, carry on to the tenth layer."""
    wide_neurons = 2 ^ 10


@alternative("depth")
def kinks_counted():
    deep_neurons, wide_neurons = 20.0, np.int64(1023)
