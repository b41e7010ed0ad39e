"""Figures about thresholds, precision, recall and costs."""

import functools
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from neuronkit.drawing import COLOURS, figure, interactive, slider
from neuronkit.lab5_photos.figures import baselines
from neuronkit.lab5_photos.figures.experiments import (
    Answer,
    predict_in_batches,
    rank_photos,
    require_answers,
)
from neuronkit.lab5_photos.photos import training, validation
from neuronkit.lab5_photos.targets import Ranking
from neuronkit.lab5_photos.training_run import use_fixed_seed


def threshold_explorer(precision_recall: Answer) -> None:
    """Twelve photos by score, and your precision and recall at a threshold that you move."""
    require_answers(precision_recall)
    scores = np.array([0.04, 0.09, 0.15, 0.2, 0.27, 0.33, 0.42, 0.48, 0.6, 0.69, 0.8, 0.93])
    bad = np.isin(np.arange(12), [4, 8, 10, 11])

    def draw_threshold(threshold: float) -> Figure:
        precision, recall = map(float, precision_recall(scores >= threshold, bad.copy()))
        chart, axes = figure(size=(7, 2.6))
        axes.axvspan(threshold, 1, color=COLOURS[4], alpha=0.2, label="flagged")
        axes.scatter(scores[~bad], bad[~bad], s=70, marker="o", color=COLOURS[0])
        axes.scatter(scores[bad], bad[bad], s=90, marker="X", color=COLOURS[1])
        for y, negatives, positives in ((1.3, "false", "true"), (-0.45, "true", "false")):
            if threshold > 0.2:
                axes.text(threshold - 0.01, y, f"{negatives} negatives", ha="right", fontsize=9)
            if threshold < 0.8:
                axes.text(threshold + 0.01, y, f"{positives} positives", fontsize=9)
        axes.set(xlim=(0, 1), ylim=(-0.6, 1.6), yticks=[0, 1], yticklabels=["good", "bad"])
        axes.set(xlabel="score", title=f"Your precision: {precision:.2f}, recall: {recall:.2f}")
        axes.legend(loc="center right")
        return chart

    interactive(draw_threshold, threshold=slider("threshold", 0, 1, 0.45, 0.01))


@functools.cache
def _rank_with_baseline(hidden_size: int) -> Ranking:
    with use_fixed_seed():
        model = baselines.train_on_pixels(training, hidden_size)
    probabilities = predict_in_batches(baselines.predict_from_pixels, model, validation)
    return rank_photos(probabilities, validation)


def pixel_baselines(precision_recall: Answer, average_precision: Answer) -> Figure:
    """Precision against recall on the validation photos, for two models of raw pixels."""
    require_answers(precision_recall, average_precision)
    chart, axes = figure(size=(7, 3.8))
    for name, hidden_size in baselines.HIDDEN_SIZES.items():
        scores, bad = _rank_with_baseline(hidden_size)
        points = [precision_recall(scores >= score, bad.copy()) for score in np.sort(scores[bad])]
        precision, recall = np.array(points, dtype=float).T
        ap = float(average_precision(scores.copy(), bad.copy()))
        axes.plot(recall, precision, label=f"{name}: AP {ap:.2f}")
    axes.axhline(bad.mean(), color="grey", ls=":", label=f"guessing: AP {bad.mean():.2f}")
    axes.plot(1, 1, "*", color="black", markersize=13, label="perfect: AP 1")
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1.03), ylim=(0, 1.05))
    axes.legend(loc="center right")
    return chart


def costs(model: Any, predict: Answer, choose_threshold: Answer) -> None:
    """What each threshold costs on training and on validation photos, with your choice marked."""
    require_answers(model, predict, choose_threshold)
    rankings = {
        name: rank_photos(predict_in_batches(predict, model, photos), photos)
        for name, photos in {"training": training, "validation": validation}.items()
    }

    def draw_costs(miss_cost: float) -> Figure:
        results = {name: (scores.copy(), bad.copy()) for name, (scores, bad) in rankings.items()}
        chosen = float(choose_threshold(results, miss_cost, 1.0))
        thresholds = np.geomspace(np.clip(chosen / 3, 1e-6, 5e-3), 1, 400)
        chart, axes = figure(size=(7, 3.6))
        for name, (scores, bad) in rankings.items():
            miss_counts = np.searchsorted(np.sort(scores[bad]), thresholds)
            alarm_counts = (~bad).sum() - np.searchsorted(np.sort(scores[~bad]), thresholds)
            cost_per_thousand = (miss_cost * miss_counts + alarm_counts) * 1000 / len(bad)
            axes.plot(thresholds, cost_per_thousand, label=f"{name} photos")
        axes.axvline(chosen, color="black", ls=":", label=f"your threshold: {chosen:.3g}")
        axes.set(xscale="log", xlabel="threshold", ylabel="cost per 1,000 photos ($)")
        axes.set(ylim=(0, 4 * cost_per_thousand.min() + 20), title="A false alarm costs $1")
        axes.legend()
        return chart

    interactive(draw_costs, miss_cost=slider("cost of a miss", 1, 50, 10, 1))
