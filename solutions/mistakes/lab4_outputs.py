"""Lab 4's wrong answers with their hints, and right answers written in other ways.

Entries for variant questions transform the solved notebook's answers, so they hold under any id.
"""

from autograder.catalogue import alternative, mistake

# Mutants that differ from their original, and are right answers too.
ACCEPTED_MUTANTS = {
    "scenarios/picks_as_untidy_lists: loss.upper() -> loss": "The case of a name is ignored.",
    "scenarios/tags_in_the_words_of_the_table: size > 1 -> size >...": (
        "A sigmoid per tag, with one output, is the head for yes or no."
    ),
    "learning_curves/steps_as_constants: _solve_step(number).upper()...": (
        "Case, spaces and underscores in an option are ignored."
    ),
}


@mistake("mse")
def squares_summed():
    """You added up the squared errors. Average them, so that a bigger batch is not a worse one."""

    def mse(predictions, targets):
        return np.sum((predictions - targets) ** 2)


@mistake("mse")
def averaged_before_squaring():
    """You averaged the errors and then squared, so errors of opposite sign cancel. Square each one
    first."""

    def mse(predictions, targets):
        return np.mean(predictions - targets) ** 2


@mistake("mse")
def root_taken():
    """This is the root of the mean squared error. The loss here has no square root."""

    def mse(predictions, targets):
        return np.sqrt(np.mean((predictions - targets) ** 2))


@mistake("mse")
def squares_divided_by_rows():
    """You divided by the number of rows. A matrix has more entries than rows: see `size`."""

    def mse(predictions, targets):
        return np.sum((predictions - targets) ** 2) / len(targets)


@mistake("mse")
def absolute_errors():
    """This is the mean absolute error. Square each difference instead."""

    def mse(predictions, targets):
        return np.mean(np.abs(predictions - targets))


@mistake("mse")
def squares_subtracted():
    """You subtracted the squares. Subtract first, and then square the difference."""

    def mse(predictions, targets):
        return np.mean(predictions**2 - targets**2)


@alternative("mse")
def mse_by_loop():
    def mse(predictions, targets):
        squares = [(p - y) ** 2 for p, y in zip(predictions.flat, targets.flat, strict=True)]
        return sum(squares) / len(squares)


@alternative("mse")
def mse_in_float32():
    def mse(predictions, targets):
        return np.square(predictions - targets).astype(np.float32).mean()


@alternative("mse")
def mse_by_dot_product():
    def mse(predictions, targets):
        errors = (targets - predictions).ravel()
        print("errors", errors)
        return errors @ errors / errors.size


@mistake("binary_cross_entropy")
def sigmoid_then_log():
    """This is right for ordinary logits, but gives `nan` for extreme ones, as when the sigmoid
    rounds to 0 or 1, or `0 * inf` occurs. Work from the logits, and never give `np.exp` a large
    positive number."""

    def binary_cross_entropy(scores, labels):
        p = 1 / (1 + np.exp(-scores))
        return -np.mean(labels * np.log(p) + (1 - labels) * np.log(1 - p))


@mistake("binary_cross_entropy")
def softplus_overflows():
    """This is right for ordinary logits, but infinite for extreme ones, as `np.exp(1000)` is. Use
    the formula in log(1 + e^t), rewritten so that the exponent is never positive."""

    def binary_cross_entropy(scores, labels):
        return np.mean(np.log(1 + np.exp(np.where(labels == 1, -scores, scores))))


@mistake("binary_cross_entropy")
def sigmoid_clipped():
    """Clipping the probability keeps the loss finite, but caps it: a logit of −1000 should cost far
    more than one of −30. Work from the logits, without computing the probability."""

    def binary_cross_entropy(scores, labels):
        p = np.clip(1 / (1 + np.exp(-scores)), 1e-12, 1 - 1e-12)
        return -np.mean(labels * np.log(p) + (1 - labels) * np.log(1 - p))


@mistake("binary_cross_entropy")
def labels_swapped():
    """Your two cases are the wrong way round. With label 1, a high logit should cost little."""

    def binary_cross_entropy(scores, labels):
        return np.mean(np.logaddexp(0, np.where(labels == 1, scores, -scores)))


@mistake("binary_cross_entropy")
def only_the_yes_term():
    """Entries with label 0 cost you nothing, so "always yes" would be perfect. Add their term."""

    def binary_cross_entropy(scores, labels):
        return np.mean(labels * np.logaddexp(0, -scores))


@mistake("binary_cross_entropy")
def minus_sign_lost():
    """Your loss has the wrong sign. A probability's logarithm is negative, and a loss is not."""

    def binary_cross_entropy(scores, labels):
        return np.mean(labels * scores - np.logaddexp(0, scores))


@mistake("binary_cross_entropy")
def tags_summed():
    """You added up each example's tags and averaged over examples. Average over every entry."""

    def binary_cross_entropy(scores, labels):
        return np.sum(np.logaddexp(0, scores) - labels * scores) / len(scores)


@mistake("binary_cross_entropy")
def logits_taken_for_probabilities():
    """The result is `nan` even for ordinary logits, as when the logarithm of a negative number is
    taken. `scores` holds logits, not probabilities: check what goes into each logarithm."""

    def binary_cross_entropy(scores, labels):
        return -np.mean(labels * np.log(scores) + (1 - labels) * np.log(1 - scores))


@mistake("binary_cross_entropy")
def logits_clipped():
    """The loss stops growing at a logit of ±500, as it does after clipping. Rewrite log(1 + e^t) so
    that no clipping is needed."""

    def binary_cross_entropy(scores, labels):
        z = np.clip(scores, -500, 500)
        return np.mean(np.logaddexp(0, z) - labels * z)


@alternative("binary_cross_entropy")
def bce_by_logaddexp():
    def binary_cross_entropy(scores, labels):
        return np.mean(labels * np.logaddexp(0, -scores) + (1 - labels) * np.logaddexp(0, scores))


@alternative("binary_cross_entropy")
def bce_by_loop():
    import math

    def binary_cross_entropy(scores, labels):
        total = 0
        for z, y in zip(scores.flat, labels.flat, strict=True):
            t = -z if y else z
            total += t if t > 30 else math.log(1 + math.exp(t))
        return total / scores.size


@alternative("binary_cross_entropy")
def bce_in_float32():
    def binary_cross_entropy(scores, labels):
        z, y = scores.astype(np.float32), labels.astype(np.float32)
        return (z.clip(min=0) - z * y + np.log(1 + np.exp(-abs(z)))).mean()


@mistake("cross_entropy")
def rows_not_shifted():
    """This is right for ordinary logits, but not finite for extreme ones: `np.exp` overflows at
    1000 and is 0 at −1000. Use the log-sum-exp form, and shift each row by its own largest logit
    first."""

    def cross_entropy(scores, classes):
        return np.mean(np.log(np.exp(scores).sum(axis=1)) - scores[range(len(scores)), classes])


@mistake("cross_entropy")
def log_of_a_zero_probability():
    """A confident error gives an infinite loss, as when its probability rounds to 0 or an
    exponential overflows. Use the log-sum-exp form, with each row shifted by its own largest
    logit."""

    def cross_entropy(scores, classes):
        exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
        return -np.mean(
            np.log(exponentials[range(len(scores)), classes] / exponentials.sum(axis=1))
        )


@mistake("cross_entropy")
def one_shift_for_the_batch():
    """A row far below the largest logit of the whole batch gives a loss of `-inf`, because all its
    exponentials are 0. Each row needs its own shift: see `axis` and `keepdims`."""

    def cross_entropy(scores, classes):
        z = scores - scores.max()
        return np.mean(np.log(np.exp(z).sum(axis=1)) - z[range(len(z)), classes])


@mistake("cross_entropy")
def softmax_down_the_columns():
    """Your softmax runs down the columns, so examples compete with each other. It is the classes
    within a row that compete: look at `axis`."""

    def cross_entropy(scores, classes):
        log_probabilities = scores - np.logaddexp.reduce(scores, axis=0)
        return -np.mean(log_probabilities[range(len(scores)), classes])


@mistake("cross_entropy")
def whole_columns_picked():
    """`[:, classes]` takes every listed column from every row. Each row needs only its own class,
    so give the row numbers too."""

    def cross_entropy(scores, classes):
        return np.mean(np.logaddexp.reduce(scores, axis=1, keepdims=True) - scores[:, classes])


@mistake("cross_entropy")
def rows_summed():
    """You added up the rows' losses. Return their average."""

    def cross_entropy(scores, classes):
        return np.sum(np.logaddexp.reduce(scores, axis=1) - scores[range(len(scores)), classes])


@mistake("cross_entropy")
def true_logit_not_shifted():
    """The log-sum-exp is of the shifted logits, but the true class's logit is not shifted. Shift
    both, or add the maximum back."""

    def cross_entropy(scores, classes):
        shifted = scores - scores.max(axis=1, keepdims=True)
        return np.mean(np.log(np.exp(shifted).sum(axis=1)) - scores[range(len(scores)), classes])


@alternative("cross_entropy")
def cross_entropy_by_loop():
    import math

    def cross_entropy(scores, classes):
        losses = [
            max(row) + math.log(sum(math.exp(z - max(row)) for z in row)) - row[class_index]
            for row, class_index in zip(scores.tolist(), classes, strict=True)
        ]
        return sum(losses) / len(losses)


@alternative("cross_entropy")
def cross_entropy_by_one_hot():
    def cross_entropy(scores, classes):
        log_probabilities = scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True)
        return -(np.eye(scores.shape[1])[classes] * log_probabilities).sum() / len(scores)


@alternative("cross_entropy")
def cross_entropy_in_place_in_float32():
    def cross_entropy(scores, classes):
        scores -= scores.max(axis=1)[:, None]
        z = scores.astype(np.float32)
        return np.mean(np.log(np.exp(z).sum(1)) - np.take_along_axis(z, classes[:, None], 1)[:, 0])


@mistake("scenarios")
def softmax_for_tags():
    """Several of these things can be true at once, but softmax makes their probabilities sum to 1.
    In multi-label classification, each label needs a yes or no of its own."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("softmax", size, "ce")
        if activation == "sigmoid" and size > 1
        else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def sigmoids_for_exclusive_classes():
    """Exactly one of several classes is true here, so their probabilities should sum to 1. Separate
    sigmoids could say yes to all of them, or to none."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("sigmoid", size, "bce") if activation == "softmax" else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def class_as_a_quantity():
    """This scenario asks how likely something is. Without an activation the outputs can be negative
    or above 1, so they are not probabilities."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("none", 1, "mse") if activation == "softmax" else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def quantity_in_a_bounded_range():
    """This amount has real units and can be far above 1, but sigmoid and tanh never pass 1. Compare
    the activation's range with the answer's."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("tanh", size, "mse") if activation == "none" else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def softmax_for_quantities():
    """Softmax gives probabilities that sum to 1. This scenario is a regression: it asks for
    amounts, which need not sum to anything."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("softmax", size, "ce") if activation == "none" and size > 1 else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def range_not_kept():
    """The scenario states a range, and a pre-activation can leave it. Look for the activation that
    has that range."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("none", size, "mse") if activation == "tanh" else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def sigmoid_for_a_signed_range():
    """A sigmoid is never negative, so half of the stated range is out of its reach."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("sigmoid", size, "bce") if activation == "tanh" else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def output_size_from_the_wrong_count():
    """Your activation can work, but your output size is a count from the scenario that does not
    count the answers. How many numbers does the network return for one example?"""
    from neuronkit.lab4_outputs.variants import scenarios_for

    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        (_solve_pick(letter)[0], scenario.numbers[0], _solve_pick(letter)[2])
        for letter, scenario in scenarios_for(student_id).items()
    ]


@mistake("scenarios")
def one_output_for_several_answers():
    """Your activation fits, but this scenario asks for several numbers at once, and each needs an
    output of its own."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        (activation, 1, loss) if activation != "softmax" else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def a_sigmoid_each_for_yes_and_no():
    """Two separate sigmoids could call both yes and no likely. The probability of no is whatever
    yes leaves over, so it needs no sigmoid of its own."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        (activation, 2, loss) if (activation, size) == ("sigmoid", 1) else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def softmax_of_one_logit():
    """The outputs of a softmax sum to 1, so a single output is always exactly 1. It needs an output
    for every class."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        (activation, 1, loss) if activation == "softmax" else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def loss_disagrees():
    """This loss is not the one that goes with this activation. Find the activation in the table in
    part 1, and read along its row."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        (activation, size, "ce") if activation == "sigmoid" else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def activation_left_to_the_loss():
    """You paired a cross-entropy with no activation, but it compares probabilities. If the task
    asks for probabilities, name the activation that makes them, even though PyTorch's loss would
    apply it for you. If not, it needs another loss."""
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("none", size, loss) if loss != "mse" else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def tanh_for_a_probability():
    """This scenario asks how likely something is, but tanh can be negative, and a probability
    cannot."""

    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("tanh", size, "mse") if activation == "sigmoid" else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("scenarios")
def output_size_miscounted():
    """Your activation can work, but not with this output size. Write down one valid answer for one
    example, and count its numbers."""

    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        (activation, size + 20, loss) for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@alternative("scenarios")
def picks_as_text():
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        f"({activation}, {size}, {loss})" for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@alternative("scenarios")
def two_way_softmax():
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("softmax", 2, "ce") if (activation, size) == ("sigmoid", 1) else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@alternative("scenarios")
def a_class_for_each_combination_of_tags():
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("softmax", 2**size, "ce") if activation == "sigmoid" else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@alternative("scenarios")
def picks_as_untidy_lists():
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        [f"{activation.title()} ", np.int64(size), loss.upper()]
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@alternative("scenarios")
def tags_in_the_words_of_the_table():
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        ("a sigmoid per tag", size, "binary cross-entropy per tag")
        if activation == "sigmoid" and size > 1
        else (activation, size, loss)
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@alternative("scenarios")
def picks_spelt_out():
    full_names = {"mse": "mean squared error", "bce": "Binary cross-entropy", "ce": "cross_entropy"}
    pick_a, pick_b, pick_c, pick_d, pick_e, pick_f = [
        (None if activation == "none" else activation, float(size), full_names[loss])
        for activation, size, loss in map(_solve_pick, "abcdef")
    ]


@mistake("make_head")
def softmax_before_the_loss():
    """`nn.CrossEntropyLoss` applies softmax itself, so yours is applied twice in training. Give the
    loss logits, and keep the softmax for `predict`."""

    def make_head(task, features, width, solved_make_head=make_head):
        if task != "one_of_many":
            return solved_make_head(task, features, width)
        layer = nn.Linear(features, width)
        return nn.Sequential(layer, nn.Softmax(dim=1)), nn.CrossEntropyLoss(), nn.Identity()


@mistake("make_head")
def sigmoid_before_the_loss():
    """`nn.BCEWithLogitsLoss` applies the sigmoid itself, so yours is applied twice in training.
    Give the loss logits, and keep the sigmoid for `predict`."""

    def make_head(task, features, width, solved_make_head=make_head):
        if task not in ("yes_no", "tags"):
            return solved_make_head(task, features, width)
        layer = nn.Linear(features, width)
        return nn.Sequential(layer, nn.Sigmoid()), nn.BCEWithLogitsLoss(), nn.Identity()


@mistake("make_head")
def softmax_across_the_batch():
    """Your softmax makes each column add up to 1, so examples compete with each other. Each row
    should add up to 1: look at `dim`."""

    def make_head(task, features, width, solved_make_head=make_head):
        if task != "one_of_many":
            return solved_make_head(task, features, width)
        layer = nn.Linear(features, width)
        return layer, nn.CrossEntropyLoss(), nn.Softmax(dim=0)


@mistake("make_head")
def logits_as_predictions():
    """The loss applies the activation only for its own use. `predict` still receives logits, and
    has to turn them into probabilities."""

    def make_head(task, features, width, solved_make_head=make_head):
        if task in ("quantity", "bounded"):
            return solved_make_head(task, features, width)
        layer = nn.Linear(features, width)
        return layer, solved_make_head(task, features, width)[1], nn.Identity()


@mistake("make_head")
def tags_share_a_softmax():
    """Your tags' probabilities sum to 1, so two of them can never both be likely. Treat each tag as
    a yes or no of its own."""

    def make_head(task, features, width, solved_make_head=make_head):
        if task != "tags":
            return solved_make_head(task, features, width)
        layer = nn.Linear(features, width)
        return layer, nn.CrossEntropyLoss(), nn.Softmax(dim=1)


@mistake("make_head")
def tanh_missing_in_training():
    """Your predictions pass through tanh, but the loss compares the pre-activations with the
    targets. `nn.MSELoss` applies nothing for you, so the tanh must come before it."""

    def make_head(task, features, width, solved_make_head=make_head):
        if task != "bounded":
            return solved_make_head(task, features, width)
        layer = nn.Linear(features, width)
        return layer, nn.MSELoss(), nn.Tanh()


@mistake("make_head")
def tanh_applied_twice():
    """Your layer already ends in tanh, and `predict` applies it again. Once is enough."""

    def make_head(task, features, width, solved_make_head=make_head):
        if task != "bounded":
            return solved_make_head(task, features, width)
        layer = nn.Linear(features, width)
        return nn.Sequential(layer, nn.Tanh()), nn.MSELoss(), nn.Tanh()


@mistake("make_head")
def relu_on_a_quantity():
    """ReLU belongs in the hidden layers. On the output it turns every negative quantity into 0, and
    leaves no gradient to correct that."""

    def make_head(task, features, width, solved_make_head=make_head):
        if task != "quantity":
            return solved_make_head(task, features, width)
        layer = nn.Linear(features, width)
        return nn.Sequential(layer, nn.ReLU()), nn.MSELoss(), nn.Identity()


@mistake("make_head")
def loss_class_not_called():
    """`nn.MSELoss` is a class, and `nn.MSELoss()` is a loss. Each loss and activation module needs
    its brackets."""

    def make_head(task, features, width, solved_make_head=make_head):
        if task != "quantity":
            return solved_make_head(task, features, width)
        layer = nn.Linear(features, width)
        return layer, nn.MSELoss, nn.Identity()


@alternative("make_head")
def heads_from_functions():
    def make_head(task, features, width):
        F = nn.functional
        loss, predict = {
            "quantity": (F.mse_loss, lambda z: z),
            "yes_no": (F.binary_cross_entropy_with_logits, torch.sigmoid),
            "one_of_many": (F.cross_entropy, lambda z: z.softmax(-1)),
            "tags": (F.binary_cross_entropy_with_logits, torch.sigmoid),
            "bounded": (lambda z, y: ((z.tanh() - y) ** 2).mean(), torch.tanh),
        }[task]
        return nn.Linear(features, width), loss, predict


@alternative("make_head")
def activations_inside_the_layer():
    def make_head(task, features, width):
        activation, loss, predict = {
            "quantity": (nn.Identity(), nn.MSELoss(), nn.Identity()),
            "one_of_many": (nn.LogSoftmax(dim=1), nn.NLLLoss(), torch.exp),
            "bounded": (nn.Tanh(), nn.MSELoss(), nn.Identity()),
        }.get(task, (nn.Sigmoid(), nn.BCELoss(), nn.Identity()))
        return [nn.Sequential(nn.Linear(features, width), activation), loss, predict]


@alternative("make_head")
def float64_heads_that_predict_arrays():
    def make_head(task, features, width, solved_make_head=make_head):
        layer, loss, predict = solved_make_head(task, features, width)
        print(task, layer)
        return layer.double(), loss, lambda outputs: predict(outputs).detach().numpy()


@mistake("tag_ceiling")
def shared_with_the_false_tags():
    """You shared the probability among all the tags. Very low logits leave the false tags next to
    nothing, so only the true ones need a share."""
    tag_ceiling = 1 / _get_sizes().tags


@mistake("tag_ceiling")
def each_tag_can_be_certain():
    """One tag alone can approach 1, but only by taking from the others. What do the true tags add
    up to, at most?"""
    tag_ceiling = 1.0


@alternative("tag_ceiling")
def ceiling_as_text():
    tag_ceiling = f"1/{_get_sizes().true_tags}"


@alternative("tag_ceiling")
def ceiling_rounded():
    tag_ceiling = round(tag_ceiling, 3)


@alternative("tag_ceiling")
def ceiling_as_a_fraction():
    from fractions import Fraction

    tag_ceiling = Fraction(1, _get_sizes().true_tags)


@mistake("loss_floor")
def perfect_means_zero():
    """The loss would be 0 if it took your 1 and 0s as probabilities. It takes them as logits, and
    applies softmax to them first."""
    loss_floor = 0


@mistake("loss_floor")
def probability_for_the_loss():
    """That is the probability which the second softmax gives the true class. One more step turns it
    into a loss."""
    loss_floor = np.e / (np.e + _get_class_count() - 1)


@mistake("loss_floor")
def floor_of_uniform_logits():
    """That is the loss when all the logits are equal. Here the true class's logit is 1 higher than
    the others."""
    loss_floor = np.log(_get_class_count())


@mistake("loss_floor")
def true_class_counted_twice():
    """That is the loss for one class more than you have. The true class appears once in the sum,
    with logit 1, and is not among those with logit 0."""
    loss_floor = np.log(np.e + _get_class_count()) - 1


@mistake("loss_floor")
def floor_read_off_the_picture():
    """That is the floor for three classes, as in the picture. It rises with the number of classes,
    so use your own."""
    loss_floor = 0.551


@mistake("loss_floor")
def true_logit_not_subtracted():
    """That is the row's log-sum-exp. Cross-entropy also subtracts the true class's logit."""

    loss_floor = np.log(np.e + _get_class_count() - 1)


@alternative("loss_floor")
def floor_rounded():
    loss_floor = round(float(loss_floor), 3)


@alternative("loss_floor")
def floor_by_experiment():
    loss_floor = nn.CrossEntropyLoss()(torch.eye(_get_class_count())[:1], torch.tensor([0]))


@mistake("hidden_activations")
def saturating_hidden_layers():
    """Sigmoid and tanh saturate at both ends: far from 0 their derivative is almost 0, so little
    gradient passes. Nor do they output exactly 0 over any range of z."""
    bend_first_try = "sigmoid"


@mistake("hidden_activations")
def relu_kept_although_it_dies():
    """ReLU's derivative is exactly 0 for every negative z, so those neurons would still get no
    gradient."""
    bend_after_dying = "relu"


@mistake("hidden_activations")
def smooth_activation_for_dead_neurons():
    """GELU and SiLU have a derivative just left of zero, but it has all but vanished by z = −20.
    Look at the far left of the derivatives in the picture."""
    bend_after_dying = "gelu"


@mistake("hidden_activations")
def outputs_not_exactly_zero():
    """For negative z this activation is small, but not exactly 0, so no output can be skipped. It
    is not the cheapest to compute, either."""

    bend_first_try = "leaky relu"


@mistake("hidden_activations")
def derivative_jumps_at_zero():
    """This activation has a corner at z = 0, so its derivative jumps there. Look for one whose
    derivative changes gradually."""

    bend_in_transformer = "relu"


@alternative("hidden_activations")
def activations_spelt_as_in_torch():
    bend_in_transformer, bend_first_try, bend_after_dying = "SiLU", "ReLU ", "LeakyReLU"


@mistake("starting_designs")
def deep_and_from_scratch():
    """Twenty dense layers are hard to train, and need far more examples than these. Look for a
    design whose assumption is true of this input."""
    design_for_orders = "deep mlp"


@mistake("starting_designs")
def raw_input_as_a_table():
    """One pixel or one word position means little by itself, and a few thousand examples are too
    few to learn features from. Look for a design that assumes this input's structure."""
    design_for_photos = "small mlp"


@mistake("starting_designs")
def pretrained_on_another_input():
    """This design was built and pretrained for another kind of input than the one that this model
    receives. Check its assumption against what the columns hold."""

    design_for_orders = "published vision network"


@alternative("starting_designs")
def a_small_network_for_the_table():
    design_for_orders, design_for_photos = "Small MLP", "published_vision_network"


@alternative("starting_designs")
def designs_in_other_words():
    design_for_orders, design_for_photos = "boosted tree", "ResNet"
    design_for_reviews = "text transformer"


@mistake("widest_layer")
def biases_not_counted():
    """You accept a network that is just over the budget, so your count is a little too low. Every
    hidden neuron and every output has a bias as well as its weights."""

    def widest_layer(inputs, outputs, budget):
        return max(2**k for k in range(20) if 2**k * (inputs + outputs) <= budget)


@mistake("widest_layer")
def head_not_counted():
    """You counted the hidden layer alone. The head has weights and biases too."""

    def widest_layer(inputs, outputs, budget):
        return max(2**k for k in range(20) if 2**k * (inputs + 1) <= budget)


@mistake("widest_layer")
def exact_fit_refused():
    """A network that uses exactly the whole budget is refused, but "at most" includes it. Check
    your comparison, and that your count is not slightly too high."""

    def widest_layer(inputs, outputs, budget):
        return max(2**k for k in range(20) if 2**k * (inputs + 1 + outputs) + outputs < budget)


@mistake("widest_layer")
def one_doubling_too_many():
    """You returned the first hidden size that does not fit. The answer is the one before it."""

    def widest_layer(inputs, outputs, budget):
        return min(2**k for k in range(20) if 2**k * (inputs + 1 + outputs) + outputs > budget)


@mistake("widest_layer")
def not_a_power_of_two():
    """That is the largest hidden size of all that fit. Go down from it to a power of two."""

    def widest_layer(inputs, outputs, budget):
        return (budget - outputs) // (inputs + 1 + outputs)


@mistake("widest_layer")
def logarithm_rounded():
    """You round to the nearest power of two, which can be over the budget. Always round down."""

    def widest_layer(inputs, outputs, budget):
        return 2 ** round(np.log2((budget - outputs) / (inputs + 1 + outputs)))


@mistake("widest_layer")
def sizes_capped():
    """Your result never exceeds 1024, though a large budget allows more. Keep doubling for as long
    as the network fits."""

    def widest_layer(inputs, outputs, budget):
        return max(2**k for k in range(11) if 2**k * (inputs + 1 + outputs) + outputs <= budget)


@alternative("widest_layer")
def widest_by_search():
    def widest_layer(inputs, outputs, budget):
        return max(2**k for k in range(20) if 2**k * (inputs + 1 + outputs) + outputs <= budget)


@alternative("widest_layer")
def widest_by_logarithm():
    def widest_layer(inputs, outputs, budget):
        return 2 ** np.floor(np.log2((budget - outputs) / (inputs + 1 + outputs)))


@alternative("widest_layer")
def widest_by_bits():
    def widest_layer(inputs, outputs, budget):
        return 1 << ((budget - outputs) // (inputs + 1 + outputs)).bit_length() - 1


@mistake("learning_curves")
def growing_an_overfitted_network():
    """This network already fits its training examples very well, so size is not what it lacks. Look
    at the gap between the two curves."""
    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("regularise", "grow") for number in range(1, 6)
    ]


@mistake("learning_curves")
def judging_by_training_loss():
    """Only the training loss is below the goal. Customers bring new examples, so it is the
    validation loss that has to meet it."""
    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("regularise", "ship") for number in range(1, 6)
    ]


@mistake("learning_curves")
def waiting_for_a_loss_that_is_not_falling():
    """More epochs help only while the validation loss is still falling, and here it is not.
    Something about the network has to change."""
    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("grow", "train longer") for number in range(1, 6)
    ]


@mistake("learning_curves")
def regularising_an_underfitted_network():
    """Regularising closes a gap between the curves, and there is hardly one here. This network
    cannot fit even its training examples well enough."""
    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("grow", "regularise") for number in range(1, 6)
    ]


@mistake("learning_curves")
def shipping_short_of_the_goal():
    """The two curves agree, but the validation loss ends above the goal. Check whether it is still
    falling."""
    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("grow", "ship") for number in range(1, 6)
    ]


@mistake("learning_curves")
def changing_a_run_that_is_still_improving():
    """Both losses are still falling smoothly at the last epoch, so you do not yet know how good
    this network can get."""
    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("train longer", "grow") for number in range(1, 6)
    ]


@mistake("learning_curves")
def oscillation_overlooked():
    """Even the training loss jumps up and down, so the updates overshoot. Until they settle, the
    curves say little about the network's size."""
    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("lower the learning rate", "regularise")
        for number in range(1, 6)
    ]


@mistake("learning_curves")
def changing_a_finished_run():
    """The validation loss has settled below the goal. A small, steady gap between the curves is
    normal."""
    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("ship", "regularise") for number in range(1, 6)
    ]


@mistake("learning_curves")
def lowering_the_rate_of_a_smooth_run():
    """The training loss is smooth, so the updates do not overshoot. Smaller ones would reach the
    same result more slowly."""

    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("grow", "lower the learning rate") for number in range(1, 6)
    ]


@mistake("learning_curves")
def split_blamed():
    """A validation set that is too easy would put the validation loss well below the training loss.
    In this run it is not."""

    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("regularise", "check the split") for number in range(1, 6)
    ]


@mistake("learning_curves")
def training_code_blamed():
    """Updates that have no effect would leave the training loss constant from the first epoch. In
    this run it changes."""

    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("grow", "look for a bug") for number in range(1, 6)
    ]


@alternative("learning_curves")
def american_spelling():
    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).replace("regularise", "Regularize") for number in range(1, 6)
    ]


@alternative("learning_curves")
def steps_in_other_words():
    synonyms = {"ship": "ship it", "lower the learning rate": "lower LR"}
    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        synonyms.get(step, step) for step in map(_solve_step, range(1, 6))
    ]


@alternative("learning_curves")
def steps_as_constants():
    next_step_1, next_step_2, next_step_3, next_step_4, next_step_5 = [
        _solve_step(number).upper().replace(" ", "_") for number in range(1, 6)
    ]
