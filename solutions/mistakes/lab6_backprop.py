"""Lab 6's catalogue: wrong answers with their hints, and differently written right answers."""

from autograder.catalogue import alternative, mistake

ACCEPTED_MUTANTS = {
    "relu_backward/solution: Z > 0 -> Z >= 0": "The derivative of either side is accepted at 0.",
    "learning_rates/rates_to_three_digits: round(divergence_rate, 3) -> round(..., 2)": (
        "The rounded rate is within the question's tolerance of 1%."
    ),
    "numerical_gradient/difference_in_place: 1e-05 -> 1.1e-05": (
        "The gradient is the same, and x is restored up to rounding."
    ),
}


@mistake("gradient_descent")
def gradient_ascent():
    """Your steps go uphill. The gradient points to higher loss, so subtract it."""

    def gradient_descent(gradient, w, learning_rate, step_count):
        path = [w]
        for _ in range(step_count):
            path.append(path[-1] + learning_rate * gradient(path[-1]))
        return path


@mistake("gradient_descent")
def start_left_out():
    """The steps are right, but the list must begin with the starting weight."""

    def gradient_descent(gradient, w, learning_rate, step_count):
        path = []
        for _ in range(step_count):
            w -= learning_rate * gradient(w)
            path.append(w)
        return path


@mistake("gradient_descent")
def last_weight_left_out():
    """The list stops one weight short. It must end with the weight after the last step."""

    def gradient_descent(gradient, w, learning_rate, step_count):
        path = []
        for _ in range(step_count):
            path.append(w)
            w -= learning_rate * gradient(w)
        return path


@mistake("gradient_descent")
def gradient_computed_once():
    """Every step uses the gradient at the start. Compute it again at each new weight."""

    def gradient_descent(gradient, w, learning_rate, step_count):
        step = learning_rate * gradient(w)
        return [w - index * step for index in range(step_count + 1)]


@mistake("gradient_descent")
def weight_never_advanced():
    """Every step begins at the starting weight. Each must begin where the last one ended."""

    def gradient_descent(gradient, w, learning_rate, step_count):
        return [w] + [w - learning_rate * gradient(w) for _ in range(step_count)]


@alternative("gradient_descent")
def descent_into_array():
    def gradient_descent(gradient, w, learning_rate, step_count):
        path = np.full(step_count + 1, w, dtype=np.float32)
        for index in range(step_count):
            path[index + 1] = path[index] - learning_rate * gradient(path[index])
        return path


@alternative("gradient_descent")
def descent_by_recursion():
    def gradient_descent(gradient, w, learning_rate, step_count):
        if step_count == 0:
            return [w]
        following = w - learning_rate * gradient(w)
        return [w, *gradient_descent(gradient, following, learning_rate, step_count - 1)]


@mistake("learning_rates")
def rate_without_factor_two():
    """This rate is twice too high. Did the factor 2 in the gradient get lost?"""
    one_step_rate = 1 / create_squared_error(student_id).x ** 2
    divergence_rate = 2 * one_step_rate


@mistake("learning_rates")
def rate_unsquared():
    """A factor of x is missing. The gradient has one x outside its bracket, and one inside."""
    one_step_rate = 1 / (2 * create_squared_error(student_id).x)
    divergence_rate = 2 * one_step_rate


@mistake("learning_rates")
def overshoot_taken_for_divergence():
    """Above this rate the steps overshoot, but they still converge as long as each lands closer to
    the minimum than it started."""
    divergence_rate = one_step_rate


@alternative("learning_rates")
def rates_to_three_digits():
    one_step_rate = round(one_step_rate, 3)
    divergence_rate = np.float32(round(divergence_rate, 3))


@mistake("graph")
def use_in_sum_left_out():
    """You have only what reaches u straight from L. u also feeds v, and that arrow adds to it."""
    grad_u = _v
    grad_a, grad_b = grad_u * _b, grad_u * _a


@mistake("graph")
def use_in_product_left_out():
    """You have only what reaches u through v. u also feeds L directly, and that adds to it."""
    grad_u = _u
    grad_a, grad_b = grad_u * _b, grad_u * _a


@mistake("graph")
def uses_multiplied():
    """You multiplied what comes back along the two arrows from u. Separate uses add."""
    grad_u = _u * _v
    grad_a, grad_b = grad_u * _b, grad_u * _a


@mistake("graph")
def upstream_gradient_left_out():
    """This is the local derivative alone. Multiply it by the upstream gradient."""
    grad_c, grad_a, grad_b = 1, _b, _a


@mistake("graph")
def product_derivative_is_own_value():
    """The local derivative of a product with respect to one factor is the other factor."""
    grad_a, grad_b = grad_b, grad_a


@mistake("graph")
def sum_treated_as_product():
    """You multiplied by c, but the local derivative of a sum does not depend on its terms."""
    grad_c = grad_v * _c


@alternative("graph")
def graph_by_algebra():
    forward_values = np.array(forward_values, dtype=float)
    grad_a = 2.0 * _a * _b**2 + _b * _c
    grad_b = 2.0 * _a**2 * _b + _a * _c


@mistake("numerical_gradient")
def forward_difference():
    """You step to one side only. The central difference compares `x + h` with `x - h`."""

    def numerical_gradient(f, x, h=1e-5):
        steps = h * np.eye(x.size).reshape(-1, *x.shape)
        return np.reshape([(f(x + step) - f(x)) / h for step in steps], x.shape)


@mistake("numerical_gradient")
def divided_by_one_step():
    """The result is twice too large. The two points are `2 * h` apart."""

    def numerical_gradient(f, x, h=1e-5):
        steps = h * np.eye(x.size).reshape(-1, *x.shape)
        return np.reshape([(f(x + step) - f(x - step)) / h for step in steps], x.shape)


@mistake("numerical_gradient")
def denominator_without_brackets():
    """The result is multiplied by `h`, not divided. Python reads `/ 2 * h` from left to right."""

    def numerical_gradient(f, x, h=1e-5):
        steps = h * np.eye(x.size).reshape(-1, *x.shape)
        return np.reshape([(f(x + step) - f(x - step)) / 2 * h for step in steps], x.shape)


@mistake("numerical_gradient")
def all_entries_moved_together():
    """You move every entry at once. Each derivative needs its own entry moved, and no other."""

    def numerical_gradient(f, x, h=1e-5):
        return np.full(x.shape, (f(x + h) - f(x - h)) / (2 * h))


@mistake("numerical_gradient")
def entry_not_restored():
    """Each entry stays at `x - h` while you measure the later ones. Put it back first."""

    def numerical_gradient(f, x, h=1e-5):
        gradient = np.zeros_like(x)
        for index in np.ndindex(x.shape):
            x[index] += h
            above = f(x)
            x[index] -= 2 * h
            gradient[index] = (above - f(x)) / (2 * h)
        return gradient


@mistake("numerical_gradient")
def both_points_are_one_array():
    """Every difference is 0, so `f` gets the same point twice. `moved = x` makes no copy."""

    def numerical_gradient(f, x, h=1e-5):
        gradient = np.zeros_like(x)
        for index in np.ndindex(x.shape):
            above = below = x
            above[index] += h
            below[index] -= h
            gradient[index] = (f(above) - f(below)) / (2 * h)
        return gradient


@alternative("numerical_gradient")
def difference_in_place():
    def numerical_gradient(f, x, h=1e-5):
        gradient = np.zeros_like(x)
        iterator = np.nditer(x, flags=["multi_index"])
        for _ in iterator:
            x[iterator.multi_index] += h
            above = f(x)
            x[iterator.multi_index] -= 2 * h
            gradient[iterator.multi_index] = (above - f(x)) / (2 * h)
            x[iterator.multi_index] += h
        return gradient


@alternative("numerical_gradient")
def difference_of_flat_copies():
    def numerical_gradient(f, x, h=1e-5):
        slopes = []
        for index in range(x.size):
            above, below = x.copy(), x.copy()
            above.flat[index] += h
            below.flat[index] -= h
            slopes.append(0.5 * (f(above) - f(below)) / h)
        return np.reshape(slopes, x.shape).tolist()


@mistake("faulty_backward")
def correct_penalty_named():
    """That penalty passes a gradient check for your id. A tiny difference is only rounding."""
    faulty_penalty = min(errors, key=errors.get)


@mistake("faulty_backward")
def errors_summed():
    """This is the sum of the entries' errors. The question asks for the largest one."""
    suspect = penalties[faulty_penalty]
    largest_error = np.abs(
        suspect.backward(point) - numerical_gradient(suspect.forward, point)
    ).sum()


@alternative("faulty_backward")
def penalties_checked_with_own_function():
    for name, (forward, backward) in penalties.items():
        error = np.max(np.abs(numerical_gradient(forward, point) - backward(point)))
        if error > 1e-4:
            faulty_penalty, largest_error = name.title(), float(f"{error:.3g}")


@mistake("linear_backward")
def weight_gradient_transposed():
    """`dW` is transposed. Like `W`, it has one row for each neuron."""

    def linear_backward(dZ, X, W):
        return X.T @ dZ, dZ.sum(axis=0), dZ @ W


@mistake("linear_backward")
def parameter_gradients_averaged():
    """`dW` and `db` are divided by the batch size. Uses add, and the loss does the averaging."""

    def linear_backward(dZ, X, W):
        return dZ.T @ X / len(X), dZ.mean(axis=0), dZ @ W


@mistake("linear_backward")
def bias_gradient_averaged():
    """`db` is a mean over the examples. A bias is used once for each example, and uses add."""

    def linear_backward(dZ, X, W):
        return dZ.T @ X, dZ.mean(axis=0), dZ @ W


@mistake("linear_backward")
def bias_gradient_over_neurons():
    """`db` is summed over the neurons. Each neuron has its own bias, so sum over the examples."""

    def linear_backward(dZ, X, W):
        return dZ.T @ X, dZ.sum(axis=1), dZ @ W


@mistake("linear_backward")
def bias_gradient_not_summed():
    """`db` still has a row for each example. They all share the bias, so add up their rows."""

    def linear_backward(dZ, X, W):
        return dZ.T @ X, dZ, dZ @ W


@mistake("linear_backward")
def bias_gradient_keeps_axis():
    """`db` has the shape `(1, neurons)`. Like `b`, it must have a single axis."""

    def linear_backward(dZ, X, W):
        return dZ.T @ X, dZ.sum(axis=0, keepdims=True), dZ @ W


@mistake("linear_backward")
def input_gradient_with_transpose():
    """`dX` uses `W.T`, as the forward pass does. Going back, the sum is over the neurons."""

    def linear_backward(dZ, X, W):
        return dZ.T @ X, dZ.sum(axis=0), dZ @ W.T


@mistake("linear_backward")
def input_gradient_first():
    """The three gradients are right, but their order must be `(dW, db, dX)`."""

    def linear_backward(dZ, X, W):
        return dZ @ W, dZ.T @ X, dZ.sum(axis=0)


@alternative("linear_backward")
def linear_by_einsum():
    def linear_backward(dZ, X, W):
        return [np.einsum("kj,ki->ji", dZ, X), np.einsum("kj->j", dZ), np.einsum("kj,ji", dZ, W).T]


@alternative("linear_backward")
def linear_by_outer_products():
    def linear_backward(dZ, X, W):
        dW = sum(np.outer(gradient, row) for gradient, row in zip(dZ, X, strict=True))
        print("dW has shape", dW.shape)
        return dW.astype(np.float32), sum(dZ), (W.T @ dZ.T).T


@mistake("relu_backward")
def relu_derivative_alone():
    """This is ReLU's local derivative. Multiply it by the upstream gradient `dH`."""

    def relu_backward(dH, Z):
        return (Z > 0).astype(float)


@mistake("relu_backward")
def relu_applied_to_gradient():
    """You applied ReLU to the gradient. The sign of `Z` decides what passes, not that of `dH`."""

    def relu_backward(dH, Z):
        return np.maximum(dH, 0)


@mistake("relu_backward")
def relu_output_as_derivative():
    """You multiplied by ReLU's output. The chain rule needs its derivative."""

    def relu_backward(dH, Z):
        return dH * np.maximum(Z, 0)


@mistake("relu_backward")
def relu_mask_inverted():
    """The gradient passes where `Z` is negative. That is the side on which ReLU is flat."""

    def relu_backward(dH, Z):
        return np.where(Z > 0, 0, dH)


@mistake("relu_backward")
def upstream_gradient_overwritten():
    """The values are right, but you changed the caller's `dH`. Work on a copy."""

    def relu_backward(dH, Z):
        dH[Z <= 0] = 0
        return dH


@alternative("relu_backward")
def relu_on_a_copy():
    def relu_backward(dH, Z):
        dZ = dH.copy()
        dZ[Z < 0] = 0
        return dZ


@alternative("relu_backward")
def relu_by_heaviside():
    def relu_backward(dH, Z):
        return np.heaviside(Z, 1) * dH


@mistake("loss_gradients")
def mse_without_factor_two():
    """`mse_backward` is half of what it should be. What is the derivative of a square?"""

    def mse_backward(predictions, targets):
        return (predictions - targets) / predictions.size


@mistake("loss_gradients")
def mse_averaged_over_rows():
    """`mse_backward` divides by the number of rows, but the mean is over every entry."""

    def mse_backward(predictions, targets):
        return 2 * (predictions - targets) / len(predictions)


@mistake("loss_gradients")
def mse_gradient_of_targets():
    """`mse_backward` has the wrong sign. A prediction that is too high has a positive gradient."""

    def mse_backward(predictions, targets):
        return 2 * (targets - predictions) / predictions.size


@mistake("loss_gradients")
def binary_not_averaged():
    """This is the gradient of the summed binary cross-entropy. The loss is a mean."""

    def binary_cross_entropy_backward(logits, labels):
        return sigmoid(logits) - labels


@mistake("loss_gradients")
def binary_averaged_over_rows():
    """The binary gradient is divided by the number of rows, but the mean is over every entry."""

    def binary_cross_entropy_backward(logits, labels):
        return (sigmoid(logits) - labels) / len(logits)


@mistake("loss_gradients")
def logits_as_probabilities():
    """You subtract the labels from the logits. In p - y, p is a probability."""

    def binary_cross_entropy_backward(logits, labels):
        return (logits - labels) / logits.size


@mistake("loss_gradients")
def sigmoid_derivative_applied_twice():
    """You multiplied by the sigmoid's derivative, which p - y already includes."""

    def binary_cross_entropy_backward(logits, labels):
        p = sigmoid(logits)
        return (p - labels) * p * (1 - p) / logits.size


@mistake("loss_gradients")
def binary_factors_not_cancelled():
    """Ordinary logits are right, but huge ones give `nan`. There p is exactly 0 or 1, so cancel
    p(1 - p) on paper, before the computer divides by it."""

    def binary_cross_entropy_backward(logits, labels):
        p = sigmoid(logits)
        return (-labels / p + (1 - labels) / (1 - p)) * p * (1 - p) / logits.size


@mistake("loss_gradients")
def classes_averaged_over_entries():
    """`cross_entropy_backward` divides by the number of entries, but has one term for each row."""

    def cross_entropy_backward(logits, classes):
        return (softmax(logits) - np.eye(logits.shape[1])[classes]) / logits.size


@mistake("loss_gradients")
def classes_not_averaged():
    """This is the gradient of the summed cross-entropy. The loss is a mean over the rows."""

    def cross_entropy_backward(logits, classes):
        return softmax(logits) - np.eye(logits.shape[1])[classes]


@mistake("loss_gradients")
def class_index_subtracted():
    """You subtract the class's number from the whole row. Only that class's entry loses 1."""

    def cross_entropy_backward(logits, classes):
        return (softmax(logits) - classes[:, None]) / len(logits)


@mistake("loss_gradients")
def whole_columns_selected():
    """Every row loses 1 at every row's class. `[:, classes]` selects whole columns: pair each row
    with its own class."""

    def cross_entropy_backward(logits, classes):
        gradient = softmax(logits)
        gradient[:, classes] -= 1
        return gradient / len(logits)


@mistake("loss_gradients")
def softmax_overflows():
    """Ordinary logits are right, but huge ones give `nan`. The supplied `softmax` is safe."""

    def cross_entropy_backward(logits, classes):
        p = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        return (p - np.eye(logits.shape[1])[classes]) / len(logits)


@alternative("loss_gradients")
def losses_with_own_activations():
    def binary_cross_entropy_backward(logits, labels):
        return (1 / (1 + np.exp(-logits)) - labels) / np.prod(labels.shape)

    def cross_entropy_backward(logits, classes):
        p = np.exp(logits - logits.max(axis=1, keepdims=True))
        p /= p.sum(axis=1, keepdims=True)
        p[np.arange(len(classes)), classes] -= 1
        return p / len(classes)


@alternative("loss_gradients")
def losses_by_cases():
    def mse_backward(predictions, targets):
        return np.float32(-2 / targets.size) * (targets - predictions).astype(np.float32)

    def binary_cross_entropy_backward(logits, labels):
        return np.where(labels == 1, -sigmoid(-logits), sigmoid(logits)) / labels.size

    def cross_entropy_backward(logits, classes):
        return [
            [(p - (index == label)) / len(classes) for index, p in enumerate(softmax(row))]
            for row, label in zip(logits, classes, strict=True)
        ]


@mistake("mlp_forward")
def relu_on_logits():
    """You apply ReLU after the last layer too. Logits must be able to be negative."""

    def mlp_forward(X, layers):
        cache = []
        for W, b in layers:
            cache.append((X, X @ W.T + b))
            X = np.maximum(cache[-1][1], 0)
        return X, cache


@mistake("mlp_forward")
def no_relu_between_layers():
    """Each layer's `Z` goes straight into the next. Apply ReLU between them."""

    def mlp_forward(X, layers):
        cache = []
        for W, b in layers:
            cache.append((X, X @ W.T + b))
            X = cache[-1][1]
        return X, cache


@mistake("mlp_forward")
def network_input_cached_for_every_layer():
    """The cache has `X` as every layer's input. A later layer's input is the previous output."""

    def mlp_forward(X, layers):
        inputs, cache = X, []
        for W, b in layers:
            Z = inputs @ W.T + b
            cache.append((X, Z))
            inputs = np.maximum(Z, 0)
        return Z, cache


@mistake("mlp_forward")
def activations_cached():
    """The cached `Z` of a hidden layer has been through ReLU. Keep it as it was before, and note
    that changing an array in place also changes it in the cache."""

    def mlp_forward(X, layers):
        cache = []
        for index, (W, b) in enumerate(layers):
            Z = X @ W.T + b
            cache.append((X, Z))
            if index < len(layers) - 1:
                Z[Z < 0] = 0
            X = Z
        return X, cache


@mistake("mlp_forward")
def last_layer_not_cached():
    """The cache lacks the last layer, whose backward pass needs its input too."""

    def mlp_forward(X, layers):
        cache = []
        for W, b in layers[:-1]:
            cache.append((X, X @ W.T + b))
            X = np.maximum(cache[-1][1], 0)
        return X @ layers[-1][0].T + layers[-1][1], cache


@alternative("mlp_forward")
def forward_with_last_layer_apart():
    def mlp_forward(X, layers):
        *hidden_layers, (last_W, last_b) = layers
        cache = []
        for W, b in hidden_layers:
            Z = (W @ X.T).T + b
            cache.append([X.copy(), Z])
            X = Z * (Z > 0)
        logits = np.dot(X, last_W.T) + last_b
        return [logits, (*cache, [X, logits])]


@mistake("mlp_backward")
def gradients_last_layer_first():
    """The gradients are right, but listed last layer first. They must line up with `layers`."""

    def mlp_backward(dlogits, cache, layers):
        gradients, dZ = [], dlogits
        for (inputs, _), (W, _) in zip(cache[::-1], layers[::-1], strict=True):
            dW, db, dX = linear_backward(dZ, inputs, W)
            gradients.append((dW, db))
            dZ = relu_backward(dX, inputs)
        return gradients


@mistake("mlp_backward")
def relu_skipped_going_back():
    """The last layer is right. Before it, the gradient does not go back through the ReLU."""

    def mlp_backward(dlogits, cache, layers):
        gradients, dZ = [], dlogits
        for (inputs, _), (W, _) in zip(cache[::-1], layers[::-1], strict=True):
            dW, db, dZ = linear_backward(dZ, inputs, W)
            gradients.insert(0, (dW, db))
        return gradients


@mistake("mlp_backward")
def relu_backward_on_logits():
    """You send `dlogits` back through a ReLU, but the last layer has none."""

    def mlp_backward(dlogits, cache, layers):
        gradients, dH = [], dlogits
        for (inputs, Z), (W, _) in zip(cache[::-1], layers[::-1], strict=True):
            dW, db, dH = linear_backward(relu_backward(dH, Z), inputs, W)
            gradients.insert(0, (dW, db))
        return gradients


@mistake("mlp_backward")
def relu_of_same_layer():
    """`relu_backward` gets the `Z` of the layer that you have just left. That layer's input came
    from the ReLU of the layer before it."""

    def mlp_backward(dlogits, cache, layers):
        gradients, dZ = [], dlogits
        for index in reversed(range(len(layers))):
            inputs, Z = cache[index]
            dW, db, dX = linear_backward(dZ, inputs, layers[index][0])
            gradients.insert(0, (dW, db))
            if index > 0:
                dZ = dX * (Z > 0)
        return gradients


@mistake("mlp_backward")
def first_layer_skipped():
    """The result lacks the first layer. Does your loop get as far as index 0?"""

    def mlp_backward(dlogits, cache, layers):
        gradients, dZ = [], dlogits
        for index in range(len(layers) - 1, 0, -1):
            dW, db, dX = linear_backward(dZ, cache[index][0], layers[index][0])
            gradients.insert(0, (dW, db))
            dZ = relu_backward(dX, cache[index - 1][1])
        return gradients


@mistake("mlp_backward")
def gradients_averaged_again():
    """The gradients are divided by the batch size. `dlogits` already includes the loss's mean."""

    def mlp_backward(dlogits, cache, layers):
        gradients, dZ = [], dlogits / len(dlogits)
        for (inputs, _), (W, _) in zip(cache[::-1], layers[::-1], strict=True):
            dW, db, dX = linear_backward(dZ, inputs, W)
            gradients.insert(0, (dW, db))
            dZ = relu_backward(dX, inputs)
        return gradients


@alternative("mlp_backward")
def backward_without_helpers():
    def mlp_backward(dlogits, cache, layers):
        gradients, delta = [None] * len(layers), dlogits
        for index in range(len(layers) - 1, -1, -1):
            inputs, Z = cache[index]
            if index != len(layers) - 1:
                delta = (delta @ layers[index + 1][0]) * (Z >= 0)
            gradients[index] = [delta.T @ inputs, delta.sum(0)]
        return gradients


@alternative("mlp_backward")
def backward_by_recursion():
    def mlp_backward(dlogits, cache, layers):
        dW, db, dX = linear_backward(dZ=dlogits, X=cache[-1][0], W=layers[-1][0])
        if len(layers) == 1:
            return [(dW, db)]
        dZ = relu_backward(dH=dX, Z=cache[-2][1])
        return [*mlp_backward(dZ, cache[:-1], layers[:-1]), (dW, db)]


@mistake("sgd_step")
def step_uphill():
    """You add the gradients, which raises the loss. Step against them."""

    def sgd_step(layers, gradients, learning_rate):
        pairs = zip(layers, gradients, strict=True)
        return [(W + learning_rate * dW, b + learning_rate * db) for (W, b), (dW, db) in pairs]


@mistake("sgd_step")
def biases_not_updated():
    """The biases stay as they were. They are parameters too, and take the same kind of step."""

    def sgd_step(layers, gradients, learning_rate):
        pairs = zip(layers, gradients, strict=True)
        return [(W - learning_rate * dW, b) for (W, b), (dW, _) in pairs]


@mistake("sgd_step")
def bias_step_without_rate():
    """The biases move by their whole gradient. The learning rate applies to them too."""

    def sgd_step(layers, gradients, learning_rate):
        pairs = zip(layers, gradients, strict=True)
        return [(W - learning_rate * dW, b - db) for (W, b), (dW, db) in pairs]


@mistake("sgd_step")
def layers_updated_in_place():
    """The step is right, but it changes the caller's layers. Make new arrays, in a new list."""

    def sgd_step(layers, gradients, learning_rate):
        for (W, b), (dW, db) in zip(layers, gradients, strict=True):
            W -= learning_rate * dW
            b -= learning_rate * db
        return layers


@alternative("sgd_step")
def step_on_a_deep_copy():
    import copy

    def sgd_step(layers, gradients, rate):
        result = copy.deepcopy(layers)
        for index, layer in enumerate(result):
            for parameter, gradient in zip(layer, gradients[index], strict=True):
                parameter -= rate * gradient
        return result


@mistake("train_epoch")
def short_minibatch_dropped():
    """The last, shorter minibatch is left out. It needs a loss and an update too."""

    def train_epoch(layers, X, y, batch_size, update):
        losses = []
        for index in range(len(X) // batch_size):
            rows = slice(index * batch_size, (index + 1) * batch_size)
            logits, cache = mlp_forward(X[rows], layers)
            losses.append(binary_cross_entropy(logits, y[rows]))
            dlogits = binary_cross_entropy_backward(logits, y[rows])
            layers = update(layers, mlp_backward(dlogits, cache, layers))
        return layers, losses


@mistake("train_epoch")
def update_discarded():
    """The layers never change. `update` returns new layers, so keep its result and use it."""

    def train_epoch(layers, X, y, batch_size, update):
        losses = []
        for start in range(0, len(X), batch_size):
            rows = slice(start, start + batch_size)
            logits, cache = mlp_forward(X[rows], layers)
            losses.append(binary_cross_entropy(logits, y[rows]))
            dlogits = binary_cross_entropy_backward(logits, y[rows])
            update(layers, mlp_backward(dlogits, cache, layers))
        return layers, losses


@mistake("train_epoch")
def every_step_on_all_rows():
    """Every step uses all of `X` and `y`. Give each only the rows of its own minibatch."""

    def train_epoch(layers, X, y, batch_size, update):
        losses = []
        for _ in range(0, len(X), batch_size):
            logits, cache = mlp_forward(X, layers)
            losses.append(binary_cross_entropy(logits, y))
            dlogits = binary_cross_entropy_backward(logits, y)
            layers = update(layers, mlp_backward(dlogits, cache, layers))
        return layers, losses


@mistake("train_epoch")
def loss_measured_after_update():
    """The training is right, but each loss is measured after its update. Record it before."""

    def train_epoch(layers, X, y, batch_size, update):
        losses = []
        for start in range(0, len(X), batch_size):
            rows = slice(start, start + batch_size)
            logits, cache = mlp_forward(X[rows], layers)
            dlogits = binary_cross_entropy_backward(logits, y[rows])
            layers = update(layers, mlp_backward(dlogits, cache, layers))
            losses.append(binary_cross_entropy(mlp_forward(X[rows], layers)[0], y[rows]))
        return layers, losses


@mistake("train_epoch")
def loss_of_probabilities():
    """The training is right, but the recorded loss applies the sigmoid twice.
    `binary_cross_entropy` takes logits."""

    def train_epoch(layers, X, y, batch_size, update):
        losses = []
        for start in range(0, len(X), batch_size):
            rows = slice(start, start + batch_size)
            logits, cache = mlp_forward(X[rows], layers)
            losses.append(binary_cross_entropy(sigmoid(logits), y[rows]))
            dlogits = binary_cross_entropy_backward(logits, y[rows])
            layers = update(layers, mlp_backward(dlogits, cache, layers))
        return layers, losses


@mistake("train_epoch")
def logits_sent_backward():
    """The backward pass starts from the logits. It needs the loss's gradient at the logits."""

    def train_epoch(layers, X, y, batch_size, update):
        losses = []
        for start in range(0, len(X), batch_size):
            rows = slice(start, start + batch_size)
            logits, cache = mlp_forward(X[rows], layers)
            losses.append(binary_cross_entropy(logits, y[rows]))
            layers = update(layers, mlp_backward(logits, cache, layers))
        return layers, losses


@alternative("train_epoch")
def epoch_by_consuming_rows():
    def train_epoch(layers, X, y, batch_size, update):
        losses = np.array([])
        while len(X):
            inputs, labels, X, y = X[:batch_size], y[:batch_size], X[batch_size:], y[batch_size:]
            logits, cache = mlp_forward(inputs, layers=layers)
            p = sigmoid(logits)
            losses = np.append(losses, -np.log(np.where(labels == 1, p, 1 - p)).mean())
            layers = update(layers, mlp_backward((p - labels) / len(p), cache, layers))
        return layers, losses


@mistake("momentum_step")
def step_with_old_velocity():
    """The new velocities are right, but the step uses the old ones. Update them first."""

    def momentum_step(layers, gradients, velocities, learning_rate, momentum):
        pairs = zip(velocities, gradients, strict=True)
        updated = [(momentum * vW + dW, momentum * vb + db) for (vW, vb), (dW, db) in pairs]
        return sgd_step(layers, velocities, learning_rate), updated


@mistake("momentum_step")
def step_with_gradient():
    """The new velocities are right, but the step follows the gradients and not the velocities."""

    def momentum_step(layers, gradients, velocities, learning_rate, momentum):
        pairs = zip(velocities, gradients, strict=True)
        updated = [(momentum * vW + dW, momentum * vb + db) for (vW, vb), (dW, db) in pairs]
        return sgd_step(layers, gradients, learning_rate), updated


@mistake("momentum_step")
def old_velocities_returned():
    """The step is right, but you return the old velocities, so nothing would ever build up."""

    def momentum_step(layers, gradients, velocities, learning_rate, momentum):
        pairs = zip(velocities, gradients, strict=True)
        updated = [(momentum * vW + dW, momentum * vb + db) for (vW, vb), (dW, db) in pairs]
        return sgd_step(layers, updated, learning_rate), velocities


@mistake("momentum_step")
def velocity_as_moving_average():
    """You scale the gradient by `1 - momentum`, as some books do. PyTorch adds all of it."""

    def momentum_step(layers, gradients, velocities, learning_rate, momentum):
        updated = [
            [momentum * v + (1 - momentum) * g for v, g in zip(*pair, strict=True)]
            for pair in zip(velocities, gradients, strict=True)
        ]
        return sgd_step(layers, updated, learning_rate), updated


@mistake("momentum_step")
def learning_rate_inside_velocity():
    """Your velocity includes the learning rate, as in some books. In PyTorch's form it sums plain
    gradients, and the learning rate scales the step."""

    def momentum_step(layers, gradients, velocities, learning_rate, momentum):
        updated = [
            [momentum * v - learning_rate * g for v, g in zip(*pair, strict=True)]
            for pair in zip(velocities, gradients, strict=True)
        ]
        return sgd_step(layers, updated, -1), updated


@alternative("momentum_step")
def momentum_in_one_loop():
    def momentum_step(layers, gradients, velocities, learning_rate, momentum):
        new_layers, new_velocities = [], []
        for (W, b), (dW, db), (vW, vb) in zip(layers, gradients, velocities, strict=True):
            vW, vb = dW + vW * momentum, db + vb * momentum
            new_velocities.append([vW, vb])
            new_layers.append([W - learning_rate * vW, b - learning_rate * vb])
        return new_layers, new_velocities


@alternative("momentum_step")
def momentum_as_two_steps():
    def momentum_step(layers, gradients, velocities, learning_rate, momentum):
        velocities = sgd_step(gradients, velocities, -momentum)
        return sgd_step(layers, velocities, learning_rate=learning_rate), velocities


@mistake("initialization")
def hidden_layer_expected_to_change():
    """The gradient reaches the hidden layer only after it is multiplied by `W2`. Does that ever
    leave 0?"""
    zero_start_changes = ["b1", "b2"]


@mistake("initialization")
def output_weights_expected_to_change():
    """The gradient of `W2` is multiplied by the hidden layer's output. What is that output?"""
    zero_start_changes = ["W2", "b2"]


@mistake("initialization")
def nothing_expected_to_change():
    """The gradient at the logits is not 0. Is it multiplied by 0 on its way to every parameter?"""
    zero_start_changes = []


@mistake("initialization")
def starting_probability_given():
    """That is the probability before training. There the mean of p - y is not 0 for your table."""
    zero_start_probability = 0.5


@mistake("initialization")
def other_class_probability():
    """That is the probability that the network gives to a photo not being flagged."""
    zero_start_probability = 1 - zero_start_probability


@mistake("initialization")
def equal_neurons_expected_to_separate():
    """Neurons with equal weights, in and out, get equal gradients. What could separate them?"""
    constant_start_row_count = 8


@alternative("initialization")
def changed_parameter_as_text():
    zero_start_changes = "B2"
    constant_start_row_count = 1.0


@alternative("initialization")
def changed_parameter_in_a_set():
    zero_start_changes = {"b_2"}
    zero_start_probability = round(zero_start_probability, 2)


@mistake("value", methods_of="Value")
def gradient_overwritten():
    """A value that is used twice keeps only one use's gradient. Add to `.grad`, with `+=`."""

    def backward(self):
        self.grad = 1.0
        for value in reversed(sort_topologically(self)):
            for source, derivative in zip(value.inputs, value.derivatives, strict=True):
                source.grad = value.grad * derivative


@mistake("value", methods_of="Value")
def output_gradient_not_set():
    """Every gradient is 0. The backward pass starts by giving the output a gradient of 1."""

    def backward(self):
        for value in reversed(sort_topologically(self)):
            for source, derivative in zip(value.inputs, value.derivatives, strict=True):
                source.grad += value.grad * derivative


@mistake("value", methods_of="Value")
def gradient_stops_after_one_operation():
    """The gradient gets no further than the output's own inputs. Visit every value, starting at
    the output: `sort_topologically` lists it last."""

    def backward(self):
        self.grad = 1.0
        for value in sort_topologically(self):
            for source, derivative in zip(value.inputs, value.derivatives, strict=True):
                source.grad += value.grad * derivative


@mistake("value", methods_of="Value")
def local_derivatives_not_chained():
    """You add the local derivative alone. Multiply it by the upstream gradient."""

    def backward(self):
        self.grad = 1.0
        for value in reversed(sort_topologically(self)):
            for source, derivative in zip(value.inputs, value.derivatives, strict=True):
                source.grad += derivative


@mistake("value", methods_of="Value")
def shared_value_passed_on_repeatedly():
    """A value that is used twice passes its gradient on at each use, so part of it counts twice.
    Visit each value once, in reverse topological order."""

    def backward(self):
        def propagate(value):
            for source, derivative in zip(value.inputs, value.derivatives, strict=True):
                source.grad += value.grad * derivative
                propagate(source)

        self.grad = 1.0
        propagate(self)


@mistake("value", methods_of="Value")
def product_derivatives_swapped():
    """In `*`, each factor's local derivative is the data of the other factor, not its own."""

    def __mul__(self, other):
        return Value(self.data * other.data, (self, other), (self.data, other.data))


@mistake("value", methods_of="Value")
def relu_always_passes_gradient():
    """`relu` passes the gradient on even when its input is negative, where it is flat."""

    def relu(self):
        return Value(max(self.data, 0.0), (self,), (1.0,))


@alternative("value")
def value_with_closures():
    class Value:
        def __init__(self, data, inputs=(), propagate=lambda gradient: None):
            self.data, self.inputs, self.propagate, self.grad = data, inputs, propagate, 0

        def __add__(self, other):
            def propagate(gradient):
                self.grad += gradient
                other.grad += gradient

            return Value(self.data + other.data, {self, other}, propagate)

        def __mul__(self, other):
            def propagate(gradient):
                self.grad += gradient * other.data
                other.grad += gradient * self.data

            return Value(self.data * other.data, {self, other}, propagate)

        def relu(self):
            def propagate(gradient):
                self.grad += gradient * (self.data >= 0)

            return Value(np.maximum(0, self.data), {self}, propagate)

        def backward(self):
            self.grad = 1
            for value in sort_topologically(self)[::-1]:
                value.propagate(value.grad)


@alternative("value", methods_of="Value")
def backward_along_every_path():
    def backward(self, gradient=1.0):
        self.grad += gradient
        for source, derivative in zip(self.inputs, self.derivatives, strict=True):
            source.backward(gradient * derivative)


@mistake("pytorch", methods_of="MLP")
def module_without_relu():
    """`forward` has no ReLU between the two layers, so the network is linear."""

    def forward(self, X):
        return self.output(self.hidden(X))


@mistake("pytorch", methods_of="MLP")
def module_returns_probabilities():
    """`forward` ends with a sigmoid. Return logits: the loss applies the sigmoid itself."""

    def forward(self, X):
        return torch.sigmoid(self.output(torch.relu(self.hidden(X))))


@mistake("pytorch")
def gradients_never_cleared():
    """Each step uses the sum of all gradients so far. Clear them for every minibatch."""

    def train_module(model, X, y, batch_size, learning_rate, momentum, epoch_count):
        optimizer = torch.optim.SGD(model.parameters(), lr=learning_rate, momentum=momentum)
        losses = []
        for inputs, labels in list(DataLoader(TensorDataset(X, y), batch_size)) * epoch_count:
            losses.append(F.binary_cross_entropy_with_logits(model(inputs), labels))
            losses[-1].backward()
            optimizer.step()
        return losses


@mistake("pytorch")
def parameters_never_updated():
    """The parameters never change. For each minibatch the order is `zero_grad()`, `backward()`,
    `step()`, with an optimizer that was given this model's parameters."""

    def train_module(model, X, y, batch_size, learning_rate, momentum, epoch_count):
        optimizer = torch.optim.SGD(model.parameters(), lr=learning_rate, momentum=momentum)
        losses = []
        for inputs, labels in list(DataLoader(TensorDataset(X, y), batch_size)) * epoch_count:
            losses.append(F.binary_cross_entropy_with_logits(model(inputs), labels))
            losses[-1].backward()
            optimizer.zero_grad()
            optimizer.step()
        return losses


@mistake("pytorch")
def momentum_not_used():
    """The steps have no momentum. Pass `momentum` to one optimizer that lasts for the whole run."""

    def train_module(model, X, y, batch_size, learning_rate, momentum, epoch_count):
        optimizer = torch.optim.SGD(model.parameters(), lr=learning_rate)
        losses = []
        for inputs, labels in list(DataLoader(TensorDataset(X, y), batch_size)) * epoch_count:
            optimizer.zero_grad()
            losses.append(F.binary_cross_entropy_with_logits(model(inputs), labels))
            losses[-1].backward()
            optimizer.step()
        return losses


@mistake("pytorch")
def optimizer_created_every_epoch():
    """The velocities go back to 0 at each epoch. Create the optimizer once, before the loops."""

    def train_module(model, X, y, batch_size, learning_rate, momentum, epoch_count):
        losses = []
        for _ in range(epoch_count):
            optimizer = torch.optim.SGD(model.parameters(), lr=learning_rate, momentum=momentum)
            for inputs, labels in DataLoader(TensorDataset(X, y), batch_size):
                optimizer.zero_grad()
                losses.append(F.binary_cross_entropy_with_logits(model(inputs), labels))
                losses[-1].backward()
                optimizer.step()
        return losses


@alternative("pytorch")
def module_from_sequential():
    class MLP(nn.Module):
        def __init__(self, input_count, hidden_size):
            super().__init__()
            layers = [nn.Linear(input_count, hidden_size), nn.ReLU(), nn.Linear(hidden_size, 1)]
            self.network = nn.Sequential(*layers)

        def forward(self, X):
            return self.network(X)


@alternative("pytorch")
def gradients_cleared_after_step():
    def train_module(model, X, y, batch_size, learning_rate, momentum, epoch_count):
        model.train()
        criterion = nn.BCEWithLogitsLoss()
        optimizer = torch.optim.SGD(model.parameters(), learning_rate, momentum)
        losses = []
        for epoch in range(epoch_count):
            for inputs, labels in DataLoader(list(zip(X, y, strict=True)), batch_size=batch_size):
                loss = criterion(model.forward(inputs).squeeze(1), labels.squeeze(1))
                loss.backward()
                optimizer.step()
                model.zero_grad()
                losses.append(loss.detach())
            print(epoch, criterion(model(X), y))
        return torch.stack(losses)
