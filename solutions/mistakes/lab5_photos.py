"""Wrong answers to lab 5 with their hints, and right ones that are written differently."""

from autograder.catalogue import alternative, mistake

BATCH_SIZE = "Any batch size up to 200 is right."
TIES = "It differs only on equal scores, which the question excludes."
ACCEPTED_MUTANTS = {
    "run_model/solution: pixels.split(200) -> pixels.split(199)": BATCH_SIZE,
    "run_model/restoring_the_mode: ..., 100) -> torch.split(pixels, ...)": BATCH_SIZE,
    "run_model/with_a_data_loader: ... -> torch.utils.data.DataLoader(pixels, 199)": BATCH_SIZE,
    "average_precision/ranks_as_tensors: torch.tensor(scores) -> scores": TIES,
    "choose_threshold/halfway_between_scores: ... -> scores > middles[:, None]": TIES,
}


@mistake("precision_recall")
def precision_and_recall_swapped():
    """The two are the wrong way round. Precision comes first, and is a share of the flagged
    photos. Recall is a share of the bad ones."""

    def precision_recall(flagged, bad):
        true_positives = (flagged & bad).sum()
        return true_positives / bad.sum(), true_positives / max(flagged.sum(), 1)


@mistake("precision_recall")
def counts_every_agreement():
    """Your numerator also counts the true negatives, as `flagged == bad` does. Count only the
    photos that are both flagged and bad."""

    def precision_recall(flagged, bad):
        true_positives = (flagged == bad).sum()
        return true_positives / max(flagged.sum(), 1), true_positives / bad.sum()


@mistake("precision_recall")
def divides_by_zero():
    """When nothing is flagged, the precision is 0 divided by 0. Return 0 for it in that case."""

    def precision_recall(flagged, bad):
        true_positives = (flagged & bad).sum()
        return true_positives / flagged.sum(), true_positives / bad.sum()


@mistake("precision_recall")
def true_positives_as_a_boolean():
    """Your count of true positives is never above 1. On arrays of booleans, `@`, `np.dot` and
    `any` give `True` or `False`, not a count."""

    def precision_recall(flagged, bad):
        true_positives = np.dot(flagged, bad)
        return true_positives / max(flagged.sum(), 1), true_positives / bad.sum()


@mistake("precision_recall")
def divides_by_every_photo():
    """Both results are shares of all the photos. `len` counts every entry, `True` or not, and
    `.sum()` counts the `True`s."""

    def precision_recall(flagged, bad):
        true_positives = (flagged & bad).sum()
        return true_positives / len(flagged), true_positives / len(bad)


@mistake("precision_recall")
def union_not_intersection():
    """Your numerator counts photos that are flagged *or* bad, as `|` and `+` do on booleans. A
    true positive is both."""

    def precision_recall(flagged, bad):
        true_positives = (flagged | bad).sum()
        return true_positives / max(flagged.sum(), 1), true_positives / bad.sum()


@alternative("precision_recall")
def counting_in_a_loop():
    def precision_recall(flagged, bad):
        true_positives = sum(1 for flag, label in zip(flagged, bad, strict=True) if flag and label)
        print("caught", true_positives)
        return [true_positives / sum(flagged) if any(flagged) else 0, true_positives / sum(bad)]


@alternative("precision_recall")
def means_of_selections():
    def precision_recall(flagged, bad):
        return np.array([bad[flagged].mean() if flagged.any() else 0, flagged[bad].mean()])


@alternative("precision_recall")
def ratios_as_tensors():
    def precision_recall(flagged, bad):
        flagged, bad = torch.tensor(flagged).float(), torch.tensor(bad).float()
        return flagged @ bad / (flagged.sum() + 1e-9), flagged @ bad / bad.sum()


@mistake("average_precision")
def lowest_score_first():
    """You ranked from the lowest score up, as `np.argsort` does. Start from the highest."""

    def average_precision(scores, bad):
        ranked = bad[np.argsort(scores)]
        return (np.cumsum(ranked) / np.arange(1, len(bad) + 1))[ranked].mean()


@mistake("average_precision")
def not_ranked():
    """You walked through the photos in the order given. Rank them by score first."""

    def average_precision(scores, bad):
        return (np.cumsum(bad) / np.arange(1, len(bad) + 1))[bad].mean()


@mistake("average_precision")
def mean_over_every_rank():
    """You averaged the precision at every photo. Only the ranks that hold a bad photo count."""

    def average_precision(scores, bad):
        return (np.cumsum(bad[np.argsort(-scores)]) / np.arange(1, len(bad) + 1)).mean()


@mistake("average_precision")
def picks_with_unranked_labels():
    """Your precisions are in ranked order, but you picked from them with `bad` in its original
    order. Use the ranked labels for both."""

    def average_precision(scores, bad):
        return (np.cumsum(bad[np.argsort(-scores)]) / np.arange(1, len(bad) + 1))[bad].mean()


@mistake("average_precision")
def sort_order_used_as_ranks():
    """`np.argsort` gives the index of the photo at each rank, not the rank of each photo. Index
    `bad` with it, not it with `bad`."""

    def average_precision(scores, bad):
        ranks = sorted(1 + index for index in np.argsort(-scores)[bad])
        return np.mean([count / rank for count, rank in enumerate(ranks, start=1)])


@mistake("average_precision")
def interpolated_precision():
    """You replaced each precision by the best one further down the ranking. That is interpolated
    AP, a different measure. Use each precision as it is."""

    def average_precision(scores, bad):
        precisions = [bad[scores >= score].mean() for score in np.sort(scores[bad])]
        return np.maximum.accumulate(precisions).mean()


@mistake("average_precision")
def divides_by_the_photo_count():
    """You divided the sum of the precisions by the number of photos. There is one precision for
    each bad photo, so divide by the number of those."""

    def average_precision(scores, bad):
        return sum(bad[scores >= score].mean() for score in scores[bad]) / len(bad)


@mistake("average_precision")
def averages_recall():
    """You divided the bad photos seen so far by all the bad photos, which is recall. Precision
    divides by the number of photos seen so far."""

    def average_precision(scores, bad):
        return np.mean([(scores[bad] >= score).mean() for score in scores[bad]])


@alternative("average_precision")
def loop_over_the_ranking():
    def average_precision(scores, bad):
        precisions = []
        for rank, (_, label) in enumerate(sorted(zip(scores, bad, strict=True))[::-1], start=1):
            if label:
                precisions.append((len(precisions) + 1) / rank)
        return sum(precisions) / len(precisions)


@alternative("average_precision")
def a_threshold_at_each_bad_photo():
    def average_precision(scores, bad):
        return np.mean([bad[scores >= score].mean() for score in scores[bad]])


@alternative("average_precision")
def ranks_as_tensors():
    def average_precision(scores, bad):
        ranks = torch.tensor(bad)[torch.tensor(scores).argsort(descending=True)].nonzero()[:, 0]
        return (torch.arange(1, len(ranks) + 1) / (ranks + 1)).mean()


@mistake("convolve")
def range_off_by_one():
    """The last row or column of the map is missing. The kernel still fits when its corner is at
    the image's size minus its own, and `range` stops before its end."""

    def convolve(image, kernel, stride):
        size = len(kernel)
        rows, columns = (range(0, length - size, stride) for length in image.shape)
        return [[(image[r : r + size, c : c + size] * kernel).sum() for c in columns] for r in rows]


@mistake("convolve")
def ignores_the_stride():
    """Your kernel always moves one pixel. It should move `stride` pixels, across and down."""

    def convolve(image, kernel, stride):
        size = len(kernel)
        rows, columns = (range(length - size + 1) for length in image.shape)
        return [[(image[r : r + size, c : c + size] * kernel).sum() for c in columns] for r in rows]


@mistake("convolve")
def matrix_product():
    """`@` and `np.dot` multiply rows by columns. Here each pixel is multiplied only by the
    weight that lies on top of it."""

    def convolve(image, kernel, stride):
        size = len(kernel)
        rows, columns = (range(0, length - size + 1, stride) for length in image.shape)
        return [[(image[r : r + size, c : c + size] @ kernel).sum() for c in columns] for r in rows]


@mistake("convolve")
def stride_only_in_the_shape():
    """Your map has the right shape, but its patches are one pixel apart. Multiply each output
    index by `stride` to get the corner of its patch."""

    def convolve(image, kernel, stride):
        size = len(kernel)
        rows, columns = (range((length - size) // stride + 1) for length in image.shape)
        return [[(image[r : r + size, c : c + size] * kernel).sum() for c in columns] for r in rows]


@mistake("convolve")
def stride_on_one_axis():
    """Your kernel moves `stride` pixels down, but only one pixel across."""

    def convolve(image, kernel, stride):
        patches = np.lib.stride_tricks.sliding_window_view(image, kernel.shape)
        return (patches[::stride] * kernel).sum(axis=(2, 3))


@mistake("convolve")
def assumes_a_square_image():
    """Your map always has as many columns as rows. The image need not be square, so compute the
    two counts separately."""

    def convolve(image, kernel, stride):
        size = len(kernel)
        starts = range(0, len(image) - size + 1, stride)
        return [
            [(image[r : r + size, c : c + size] * kernel).sum() for c in starts] for r in starts
        ]


@alternative("convolve")
def filling_an_array():
    def convolve(image, kernel, stride=1):
        size = kernel.shape[0]
        feature_map = np.zeros(
            [(length - size) // stride + 1 for length in image.shape], dtype=np.float32
        )
        for i, j in np.ndindex(feature_map.shape):
            feature_map[i, j] = np.sum(image[i * stride :, j * stride :][:size, :size] * kernel)
        return feature_map


@alternative("convolve")
def sliding_windows():
    def convolve(image, kernel, stride):
        patches = np.lib.stride_tricks.sliding_window_view(image, kernel.shape)
        return np.einsum("rcij,ij->rc", patches[::stride, ::stride], kernel)


@alternative("convolve")
def shifted_copies():
    def convolve(image, kernel, stride):
        height, width = np.array(image.shape) - len(kernel) + 1
        total = sum(
            w * image[i : i + height, j : j + width] for (i, j), w in np.ndenumerate(kernel)
        )
        return total[::stride, ::stride].tolist()


@mistake("conv_block")
def no_padding():
    """The maps come out too small, because the filters cannot reach the edge. Set `padding`."""

    def conv_block(in_channels, out_channels):
        return nn.Sequential(
            nn.Conv2d(in_channels, out_channels, 3, 2), nn.BatchNorm2d(out_channels), nn.ReLU()
        )


@mistake("conv_block")
def no_batch_norm():
    """Nothing normalises the maps. Batch norm goes between the convolution and ReLU."""

    def conv_block(in_channels, out_channels):
        return nn.Sequential(nn.Conv2d(in_channels, out_channels, 3, 2, 1), nn.ReLU())


@mistake("conv_block")
def relu_before_batch_norm():
    """Batch norm comes last in your block, so it makes some outputs negative again. It goes
    before ReLU."""

    def conv_block(in_channels, out_channels):
        convolution = nn.Conv2d(in_channels, out_channels, 3, 2, 1)
        return nn.Sequential(convolution, nn.ReLU(), nn.BatchNorm2d(out_channels))


@mistake("conv_block")
def norm_sized_for_the_input():
    """Batch norm comes after the convolution, so what reaches it has `out_channels` channels."""

    def conv_block(in_channels, out_channels):
        return nn.Sequential(
            nn.Conv2d(in_channels, out_channels, 3, 2, 1), nn.BatchNorm2d(in_channels), nn.ReLU()
        )


@mistake("conv_block")
def layer_class_not_instance():
    """`nn.ReLU` is a class, and `nn.ReLU()` creates a layer. Add the parentheses."""

    def conv_block(in_channels, out_channels):
        return nn.Sequential(
            nn.Conv2d(in_channels, out_channels, 3, 2, 1), nn.BatchNorm2d(out_channels), nn.ReLU
        )


@alternative("conv_block")
def without_a_bias():
    def conv_block(in_channels, out_channels):
        convolution = nn.Conv2d(in_channels, out_channels, (3, 3), stride=2, padding=1, bias=False)
        return nn.Sequential(convolution, nn.BatchNorm2d(out_channels), nn.ReLU(inplace=True))


@alternative("conv_block")
def module_subclass():
    class conv_block(nn.Module):
        def __init__(self, in_channels, out_channels):
            super().__init__()
            self.norm = nn.BatchNorm2d(out_channels)
            self.convolution = nn.Conv2d(in_channels, out_channels, 3, 2, 1)

        def forward(self, maps):
            return F.relu(self.norm(self.convolution(maps)))


@alternative("conv_block")
def padding_as_a_layer():
    def conv_block(in_channels, out_channels, stride=2):
        layers = [
            nn.ZeroPad2d(1),
            nn.Conv2d(in_channels, out_channels, 3, stride),
            nn.BatchNorm2d(out_channels),
        ]
        return nn.Sequential(*layers).append(nn.ReLU())


@mistake("photo_loss")
def sigmoid_twice():
    """The sigmoid is applied twice: by you, and again inside
    `binary_cross_entropy_with_logits`. Give it the logits."""

    def photo_loss(scores, defects, listed):
        is_listing_true = defects[:, 3] == 0
        defect_loss = F.binary_cross_entropy_with_logits(scores[:, :3].sigmoid(), defects[:, :3])
        return 3 * defect_loss + F.cross_entropy(
            scores[is_listing_true, 3:], listed[is_listing_true]
        )


@mistake("photo_loss")
def softmax_twice():
    """The softmax is applied twice: by you, and again inside `cross_entropy`. Give it the
    logits."""

    def photo_loss(scores, defects, listed):
        is_listing_true = defects[:, 3] == 0
        defect_loss = F.binary_cross_entropy_with_logits(scores[:, :3], defects[:, :3])
        return 3 * defect_loss + F.cross_entropy(
            scores[is_listing_true, 3:].softmax(dim=1), listed[is_listing_true]
        )


@mistake("photo_loss")
def averages_the_defects():
    """Your defect loss is averaged over the three defects, which is PyTorch's default. It should
    be added up over them, and averaged over the photos only."""

    def photo_loss(scores, defects, listed):
        is_listing_true = defects[:, 3] == 0
        defect_loss = F.binary_cross_entropy_with_logits(scores[:, :3], defects[:, :3])
        return defect_loss + F.cross_entropy(scores[is_listing_true, 3:], listed[is_listing_true])


@mistake("photo_loss")
def learns_from_false_listings():
    """Your category loss includes the wrong products, whose listings are false. Leave out the
    rows in which the last column of `defects` is 1."""

    def photo_loss(scores, defects, listed):
        defect_loss = F.binary_cross_entropy_with_logits(scores[:, :3], defects[:, :3])
        return 3 * defect_loss + F.cross_entropy(scores[:, 3:], listed)


@mistake("photo_loss")
def defect_logits_as_categories():
    """Your category loss includes the three defect logits. Give it columns 3 onwards only."""

    def photo_loss(scores, defects, listed):
        is_listing_true = defects[:, 3] == 0
        defect_loss = F.binary_cross_entropy_with_logits(scores[:, :3], defects[:, :3])
        return 3 * defect_loss + F.cross_entropy(scores[is_listing_true], listed[is_listing_true])


@mistake("photo_loss")
def sigmoid_then_logarithm():
    """A sigmoid rounds a large logit to exactly 1, and the size of the error is lost. Use the
    loss that takes logits."""

    def photo_loss(scores, defects, listed):
        is_listing_true = defects[:, 3] == 0
        defect_loss = F.binary_cross_entropy(scores[:, :3].sigmoid(), defects[:, :3])
        return 3 * defect_loss + F.cross_entropy(
            scores[is_listing_true, 3:], listed[is_listing_true]
        )


@mistake("photo_loss")
def loss_as_a_plain_number():
    """`.item()` and `float()` cut the loss off from its computation graph. Return the tensor."""

    def photo_loss(scores, defects, listed):
        is_listing_true = defects[:, 3] == 0
        defect_loss = F.binary_cross_entropy_with_logits(scores[:, :3], defects[:, :3])
        return (
            3 * defect_loss + F.cross_entropy(scores[is_listing_true, 3:], listed[is_listing_true])
        ).item()


@mistake("photo_loss")
def wrong_products_left_out_of_both_parts():
    """Your defect loss leaves out the wrong products too. Their defect labels are true, so only
    the category loss should skip them."""

    def photo_loss(scores, defects, listed):
        scores, defects, listed = (item[defects[:, 3] == 0] for item in (scores, defects, listed))
        defect_loss = F.binary_cross_entropy_with_logits(scores[:, :3], defects[:, :3])
        return 3 * defect_loss + F.cross_entropy(scores[:, 3:], listed)


@mistake("photo_loss")
def category_loss_over_every_photo():
    """Your category loss skips the wrong products, but still divides by the number of all the
    photos. Average over the true listings only."""

    def photo_loss(scores, defects, listed):
        defect_loss = F.binary_cross_entropy_with_logits(scores[:, :3], defects[:, :3])
        category_losses = F.cross_entropy(scores[:, 3:], listed, reduction="none")
        return 3 * defect_loss + (category_losses * (1 - defects[:, 3])).mean()


@alternative("photo_loss")
def loss_modules():
    def photo_loss(scores, defects, listed):
        total = sum(nn.BCEWithLogitsLoss()(scores[:, j], defects[:, j]) for j in range(3))
        targets = listed.masked_fill(defects[:, 3] == 1, -100)
        return total + nn.CrossEntropyLoss()(scores[:, 3:], targets)


@alternative("photo_loss")
def losses_from_logarithms():
    def photo_loss(scores, defects, listed):
        z, y, is_listing_true = scores[:, :3].double(), defects[:, :3], 1 - defects[:, 3]
        log_probabilities = scores[:, 3:].log_softmax(1).gather(1, listed[:, None])[:, 0]
        return (F.softplus(z) - y * z).sum(1).mean() - (
            log_probabilities * is_listing_true
        ).sum() / is_listing_true.sum()


@alternative("photo_loss")
def photo_by_photo():
    def photo_loss(scores, defects, listed):
        total = F.binary_cross_entropy_with_logits(scores[:, :3], defects[:, :3], reduction="sum")
        rows = [i for i in range(len(scores)) if not defects[i, 3]]
        defect_loss = [F.cross_entropy(scores[i, 3:], listed[i]) for i in rows]
        return total / len(scores) + sum(defect_loss) / len(defect_loss)


@mistake("train_step")
def gradients_accumulate():
    """`backward` adds to `.grad`, so your second step also uses the first step's gradient. Clear
    the gradients at every step."""

    def train_step(model, optimizer, pixels, defects, listed):
        photo_loss(model.train()(pixels), defects, listed).backward()
        optimizer.step()


@mistake("train_step")
def gradient_cleared_before_step():
    """The weights did not move. `optimizer.step()` must come after `backward`, with no
    `zero_grad` between the two."""

    def train_step(model, optimizer, pixels, defects, listed):
        photo_loss(model.train()(pixels), defects, listed).backward()
        optimizer.zero_grad()
        optimizer.step()


@mistake("train_step")
def stays_in_evaluation_mode():
    """A model that arrives in evaluation mode stays in it. Switch modes before the forward
    pass."""

    def train_step(model, optimizer, pixels, defects, listed):
        optimizer.zero_grad()
        photo_loss(model(pixels), defects, listed).backward()
        optimizer.step()


@alternative("train_step")
def clearing_afterwards():
    def train_step(model, optimizer, pixels, defects, listed):
        photo_loss(model.train()(pixels), defects, listed).backward()
        optimizer.step()
        optimizer.zero_grad(set_to_none=True)


@alternative("train_step")
def reading_the_optimizer():
    def train_step(model, optimizer, pixels, defects, listed):
        pixels = pixels.to(next(model.train().parameters()).device)

        def compute_loss():
            optimizer.zero_grad()
            loss = photo_loss(model(pixels), defects, listed)
            loss.backward()
            return loss

        optimizer.step(compute_loss)
        print([group["lr"] for group in optimizer.param_groups], len(optimizer.state_dict()))


@alternative("train_step")
def reporting_the_loss():
    def train_step(model, optimizer, pixels, defects, listed):
        model.train()
        loss = photo_loss(scores=model(pixels), defects=defects, listed=listed)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.item()


@alternative("train_step")
def clearing_through_the_model():
    def train_step(model, optimizer, pixels, defects, listed):
        model.train(True)
        model.zero_grad()
        torch.autograd.backward(photo_loss(model.forward(pixels), defects, listed))
        optimizer.step()


@mistake("run_model")
def no_eval():
    """The model is still in training mode, so each photo's logits depend on the rest of its
    batch. Call `model.eval()` first."""

    def run_model(model, pixels):
        with torch.no_grad():
            return torch.cat([model(batch) for batch in pixels.split(200)])


@mistake("run_model")
def records_the_graph():
    """Autograd is still building a computation graph, which keeps every feature map in memory.
    `eval()` does not stop that: `torch.no_grad()` does."""

    def run_model(model, pixels):
        return torch.cat([model.eval()(batch) for batch in pixels.split(200)])


@mistake("run_model")
def detaches_too_late():
    """The result is detached, but autograd still built a computation graph for every batch and
    kept them all until the end. Under `torch.no_grad()` it builds none."""

    def run_model(model, pixels):
        logits = list(map(model.eval(), pixels.split(200)))
        return torch.vstack(logits).data


@mistake("run_model")
def batch_too_large():
    """More than 200 photos reach the model at once. Split them into smaller batches, and join
    the logits."""

    def run_model(model, pixels):
        with torch.no_grad():
            return model.eval()(pixels)


@mistake("run_model")
def sigmoid_too_early():
    """You applied a sigmoid. Return the logits: the next question applies it, and it would
    then be applied twice."""

    def run_model(model, pixels):
        with torch.no_grad():
            return torch.cat([model.eval()(batch) for batch in pixels.split(200)]).sigmoid()


@alternative("run_model")
def slices_under_a_decorator():
    @torch.inference_mode()
    def run_model(model, pixels):
        model.eval()
        return torch.vstack([model(pixels[i : i + 64]) for i in range(0, len(pixels), 64)])


@alternative("run_model")
def restoring_the_mode():
    def run_model(model, pixels):
        was_training = model.training
        logits = [model.eval()(batch).detach() for batch in torch.split(pixels, 100)]
        model.train(was_training)
        return torch.cat(logits)


@alternative("run_model")
def with_a_data_loader():
    def run_model(model, pixels):
        model.train(False)
        with torch.set_grad_enabled(False):
            return torch.cat([model(x) for x in torch.utils.data.DataLoader(pixels, 200)])


@mistake("defect_probabilities")
def softmax_over_every_logit():
    """Your softmax includes the three defect logits. Take it over the category columns only."""

    def defect_probabilities(scores, listed):
        p = scores.softmax(dim=1)[torch.arange(len(scores)), 3 + listed]
        return torch.column_stack([scores[:, :3].sigmoid(), (1 - p) / (1 + 299 * p)])


@mistake("defect_probabilities")
def softmax_down_the_batch():
    """Your softmax runs down the columns, across different photos. It belongs along each row."""

    def defect_probabilities(scores, listed):
        p = scores[:, 3:].softmax(dim=0)[torch.arange(len(scores)), listed]
        return torch.column_stack([scores[:, :3].sigmoid(), (1 - p) / (1 + 299 * p)])


@mistake("defect_probabilities")
def prior_ignored():
    """Your last column is 1 − p. Give the listed category its extra weight, as in the formula."""

    def defect_probabilities(scores, listed):
        p = scores[:, 3:].softmax(dim=1)[torch.arange(len(scores)), listed]
        return torch.column_stack([scores[:, :3].sigmoid(), 1 - p])


@mistake("defect_probabilities")
def likeliest_instead_of_listed():
    """You used the probability of the most likely category. Use that of the listed one."""

    def defect_probabilities(scores, listed):
        p = scores[:, 3:].softmax(dim=1).amax(dim=1)
        return torch.column_stack([scores[:, :3].sigmoid(), (1 - p) / (1 + 299 * p)])


@mistake("defect_probabilities")
def every_listing_for_every_photo():
    """`table[:, listed]` picks every listing's column for every photo. To pick one entry from
    each row, index the rows with a tensor too."""

    def defect_probabilities(scores, listed):
        p = scores[:, 3:].softmax(dim=1)[:, listed]
        return torch.column_stack([scores[:, :3].sigmoid(), (1 - p) / (1 + 299 * p)])


@alternative("defect_probabilities")
def row_by_row():
    def defect_probabilities(scores, listed):
        rows = []
        for row, category in zip(scores, listed, strict=True):
            p = F.softmax(row[3:], dim=0)[category].item()
            rows.append([*torch.sigmoid(row[:3]).tolist(), (1 - p) / (1 - p + 300 * p)])
        return rows


@alternative("defect_probabilities")
def probabilities_in_numpy():
    def defect_probabilities(scores, listed):
        exponentials = np.exp(scores.double().numpy())
        p = exponentials[np.arange(len(exponentials)), 3 + listed.numpy()] / exponentials[
            :, 3:
        ].sum(axis=1)
        return np.c_[exponentials[:, :3] / (1 + exponentials[:, :3]), (1 - p) / (1 + 299 * p)]


@alternative("defect_probabilities")
def prior_added_to_the_logits():
    def defect_probabilities(scores, listed):
        log_prior = F.one_hot(listed, scores.shape[1] - 3) * float(np.log(300))
        listed_probability = (scores[:, 3:] + log_prior).softmax(1).gather(1, listed[:, None])
        return torch.cat([scores[:, :3].sigmoid(), 1 - listed_probability], dim=1)


# The classifier's entries train for one step at most, to keep a build fast. Its tests name them.


@mistake("classifier")
def same_for_every_photo():
    """`predict` gives every photo the same numbers, so it ranks nothing. Check that it runs the
    trained model on `photos.pixels()`."""

    def train_model(photos):
        return photos.defects.mean(dim=0)

    def predict(model, photos):
        return torch.full((len(photos), 4), 1 / 48)


@mistake("classifier")
def no_optimizer_step():
    """`train_model` never called an optimizer's `step`. Call `train_step` on each minibatch, and
    return the model after the loop."""

    def train_model(photos):
        return build_model(len(photos.categories))


@mistake("classifier")
def other_model_returned():
    """The optimizer updated none of the parameters of the model that `train_model` returns. Build
    one model, give its parameters to the optimizer, train it, and return it."""

    def train_model(photos):
        model, rows = build_model(len(photos.categories)), torch.arange(8)
        batch = photos.pixels(rows), photos.defects[rows], photos.listed[rows]
        train_step(model, torch.optim.AdamW(model.parameters()), *batch)
        return build_model(len(photos.categories))


@mistake("classifier")
def model_not_returned():
    """`train_model` returns nothing, so there is no model to score. End it with `return model`."""

    def train_model(photos):
        model = build_model(len(photos.categories))


@mistake("classifier")
def no_logits_for_the_defects():
    """The last layer needs a logit for each of the three defects as well as for each category."""

    def build_model(n_categories):
        return nn.Sequential(conv_block(3, 8), MeanAndMax(), nn.Linear(16, n_categories))


@mistake("classifier")
def linear_layer_does_not_fit():
    """A linear layer in `build_model` expects another number of inputs than reaches it.
    `MeanAndMax()` gives two numbers for each channel."""

    def build_model(n_categories):
        return nn.Sequential(conv_block(3, 8), MeanAndMax(), nn.Linear(8, 3 + n_categories))


@mistake("classifier")
def not_a_number():
    """Your predictions hold NaN or infinity. Most often training diverged, so try
    a lower learning rate."""

    def train_model(photos):
        model = build_model(len(photos.categories))
        model[-1].weight.data.fill_(float("nan"))
        return model


@mistake("choose_threshold")
def tuned_on_training():
    """This threshold suits the training photos, on which a network looks better than it is.
    Choose it on photos that the network has not learned from."""

    def choose_threshold(results, miss_cost, alarm_cost):
        scores, bad = results["training"]
        costs = np.where(bad, miss_cost, alarm_cost)
        return min(scores, key=lambda threshold: costs @ ((scores >= threshold) != bad))


@mistake("choose_threshold")
def costs_swapped():
    """The costs are the wrong way round. A miss is a bad photo that is not flagged, and a false
    alarm is a good photo that is."""

    def choose_threshold(results, miss_cost, alarm_cost):
        scores, bad = results["validation"]
        costs = np.where(bad, alarm_cost, miss_cost)
        return min(scores, key=lambda threshold: costs @ ((scores >= threshold) != bad))


@mistake("choose_threshold")
def strictly_above():
    """Your threshold flags one photo too many. A score that equals the threshold is flagged, so
    compare with `>=`."""

    def choose_threshold(results, miss_cost, alarm_cost):
        scores, bad = results["validation"]
        costs = np.where(bad, miss_cost, alarm_cost)
        return min(scores, key=lambda threshold: costs @ ((scores > threshold) != bad))


@mistake("choose_threshold")
def grid_of_thresholds():
    """A fixed grid of thresholds can step over the best one. Try the scores themselves."""

    def choose_threshold(results, miss_cost, alarm_cost):
        scores, bad = results["validation"]
        costs = np.where(bad, miss_cost, alarm_cost)
        return min(np.linspace(0, 1, 101), key=lambda t: costs @ ((scores >= t) != bad))


@mistake("choose_threshold")
def rates_not_counts():
    """Your cost uses the share of the bad photos that are missed and the share of the good ones
    that are flagged. Each single error has a cost, so use the counts."""

    def choose_threshold(results, miss_cost, alarm_cost):
        scores, bad = results["validation"]
        costs = np.where(bad, miss_cost / bad.sum(), alarm_cost / (~bad).sum())
        return min(scores, key=lambda threshold: costs @ ((scores >= threshold) != bad))


@alternative("choose_threshold")
def halfway_between_scores():
    def choose_threshold(results, miss_cost, alarm_cost):
        scores, bad = results["validation"]
        edges = np.sort(np.append(scores, 0))
        middles = (edges[1:] + edges[:-1]) / 2
        flagged = scores >= middles[:, None]
        costs = miss_cost * (~flagged & bad).sum(1) + alarm_cost * (flagged & ~bad).sum(1)
        return middles[costs.argmin()]


@alternative("choose_threshold")
def running_maximum():
    def choose_threshold(results, miss_cost, alarm_cost):
        best, savings, max_savings = None, 0, 0
        for score, label in sorted(zip(*results["validation"], strict=True), reverse=True):
            savings += miss_cost if label else -alarm_cost
            if savings >= max_savings:
                best, max_savings = float(score), savings
        return best


@alternative("choose_threshold")
def savings_as_tensors():
    def choose_threshold(results, miss_cost, alarm_cost):
        scores, bad = map(torch.tensor, results["validation"])
        ranked, order = scores.float().sort(descending=True)
        return ranked[torch.where(bad[order], miss_cost, -alarm_cost).cumsum(0).argmax()]
