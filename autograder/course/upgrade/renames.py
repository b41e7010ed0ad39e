"""The modules and definitions that a release moved or renamed, by dotted name.

A module's row also covers the names that it kept. A new name may itself have a row. Add a row only
where the new definition accepts the same calls. `upgrade` copies a lab's definition that has no
row into the course, and reports one of the core.
"""

from collections.abc import Iterator

RENAMES = {
    # The core of release 0.1.0.
    "neuronkit.asking": "neuronkit.runtime.rpc",
    "neuronkit.asking.Env": "neuronkit.checks.Env",
    "neuronkit.asking.Namespace": "neuronkit.checks.Namespace",
    "neuronkit.asking.Wrong": "neuronkit.checks.Wrong",
    "neuronkit.asking.ask": "neuronkit.checks.ask",
    "neuronkit.asking.once": "neuronkit.checks.once",
    "neuronkit.asking.recording": "neuronkit.runtime.rpc.record_requests",
    "neuronkit.checks.show": "neuronkit.checks.format_value",
    "neuronkit.drawing.to_png": "neuronkit.drawing.render_png",
    "neuronkit.plain": "neuronkit.runtime.serialization",
    "neuronkit.plain.NotAttempted": "neuronkit.runtime.serialization.NotAttemptedError",
    "neuronkit.plain.NotPlain": "neuronkit.runtime.serialization.SerializationError",
    "neuronkit.plain.to_plain": "neuronkit.runtime.serialization.serialize_value",
    "neuronkit.probes.unanswered": "neuronkit.probes.is_unanswered",
    "neuronkit.supplied.GRADING_FLAG": "neuronkit.notebook.figure_proxy.GRADING_FLAG",
    "neuronkit.supplied.grading": "neuronkit.notebook.figure_proxy.is_grading",
    "neuronkit.variants.clean_id": "neuronkit.variants.normalize_student_id",
    # The core of release 0.2.0.
    "neuronkit.checks.comparison.MODIFIED_INPUT_HINT": "neuronkit.checks.MODIFIED_INPUT_HINT",
    "neuronkit.checks.comparison.call": "neuronkit.checks.call",
    "neuronkit.checks.comparison.expect": "neuronkit.checks.expect",
    "neuronkit.checks.comparison.expect_value": "neuronkit.checks.expect_value",
    "neuronkit.checks.parsing.choice": "neuronkit.checks.choice",
    "neuronkit.checks.parsing.expect_choice": "neuronkit.checks.expect_choice",
    "neuronkit.checks.parsing.read_choice": "neuronkit.checks.read_choice",
    "neuronkit.xor_variant": "neuronkit.shared.xor_variant",
}
# The labs' files that moved, by module. An instructor's edits to one are merged into the other.
MOVED_FILES = {
    "data.lab5_photos_folder": "data.lab5_photos.directory",
    "data.lab5_photos_measure": "data.lab5_photos.evaluation",
    "neuronkit.lab1_neuron.curves": "neuronkit.lab1_neuron.figures.activations",
    "neuronkit.lab1_neuron.diagrams": "neuronkit.lab1_neuron.figures.diagrams",
    "neuronkit.lab1_neuron.experiments": "neuronkit.lab1_neuron.figures.experiments",
    "neuronkit.lab2_xor.curve_figures": "neuronkit.lab2_xor.figures.curves",
    "neuronkit.lab2_xor.line_figures": "neuronkit.lab2_xor.figures.boundaries",
    "neuronkit.lab2_xor.network_figures": "neuronkit.lab2_xor.figures.networks",
    "neuronkit.lab2_xor.plane": "neuronkit.lab2_xor.figures.plane",
    "neuronkit.lab3_slopes.depth": "neuronkit.lab3_slopes.deep_network",
    "neuronkit.lab3_slopes.dying": "neuronkit.lab3_slopes.dying_relu",
    "neuronkit.lab3_slopes.formula_figures": "neuronkit.lab3_slopes.figures.formulas",
    "neuronkit.lab3_slopes.network_figures": "neuronkit.lab3_slopes.figures.networks",
    "neuronkit.lab4_outputs.head_figures": "neuronkit.lab4_outputs.figures.heads",
    "neuronkit.lab4_outputs.loss_figures": "neuronkit.lab4_outputs.figures.losses",
    "neuronkit.lab4_outputs.pool": "neuronkit.lab4_outputs.scenario_sets",
    "neuronkit.lab4_outputs.size_figures": "neuronkit.lab4_outputs.figures.hidden_layers",
    "neuronkit.lab4_outputs.training": "neuronkit.lab4_outputs.figures.training",
    "neuronkit.lab5_photos.album": "neuronkit.lab5_photos.dataset",
    "neuronkit.lab5_photos.backdrops": "neuronkit.lab5_photos.rendering.backdrops",
    "neuronkit.lab5_photos.baselines": "neuronkit.lab5_photos.figures.baselines",
    "neuronkit.lab5_photos.defects": "neuronkit.lab5_photos.rendering.defects",
    "neuronkit.lab5_photos.marks": "neuronkit.lab5_photos.targets",
    "neuronkit.lab5_photos.products": "neuronkit.lab5_photos.rendering.products",
    "neuronkit.lab5_photos.reports": "neuronkit.lab5_photos.figures.reports",
    "neuronkit.lab5_photos.solids": "neuronkit.lab5_photos.rendering.surfaces",
    "neuronkit.lab5_photos.studio": "neuronkit.lab5_photos.rendering.scenes",
    "reference.lab5_photos_classifier": "reference.lab5_photos.classifier",
}


def generate_new_names(dotted_name: str) -> Iterator[str]:
    """Each later name of a module or definition, oldest first."""
    table = MOVED_FILES | RENAMES
    while True:
        module, _, name = dotted_name.rpartition(".")
        if dotted_name not in table and module not in table:
            return
        yield (dotted_name := table.get(dotted_name) or f"{table[module]}.{name}")
