"""What the grader and the build import late, or not at all, changes no result."""

import sys

from support import Release, replace_in_file, run_command


def test_a_rebuild_reads_a_changed_master_and_imports_neither_pandas_nor_nbconvert(small):
    assert "silu" in small.info["answers"]["lab1_neuron"]
    replace_in_file(small.course / "assignments/lab1_neuron.md", "def silu(", "def swish(")
    command = (sys.executable, "-X", "importtime", "-m", "autograder", "build", small.lab)
    imports = run_command(*command, cwd=small.course).stderr.split()
    assert "swish" in Release(small.course, small.lab).info["answers"]["lab1_neuron"]
    assert {"otter.assign", "pandas", "nbconvert"}.intersection(imports) == {"otter.assign"}


TRAINING_PROGRAM = """
import random, sys, numpy
from neuronkit.runtime.dynamo_bypass import bypass_dynamo
if sys.argv[1] == "bypass":
    bypass_dynamo()
import torch

def train(optimizer_class):
    weights = torch.ones(3, requires_grad=True)
    optimizer = optimizer_class([weights], lr=0.1)
    for _ in range(3):
        optimizer.zero_grad()
        (weights**2 * torch.arange(3)).sum().backward()
        optimizer.step()
    optimizer.load_state_dict(optimizer.state_dict())
    return weights.tolist(), torch.is_grad_enabled()

random.seed(0), numpy.random.seed(0), torch.manual_seed(0)
names = "SGD Adam AdamW Adagrad Adadelta Adamax NAdam RAdam RMSprop Rprop ASGD".split()
weights = [train(getattr(torch.optim, name)) for name in names]
print(weights, random.random(), numpy.random.rand(), torch.rand(1))
print("torch._dynamo" in sys.modules)
print(torch.compile(train, backend="eager")(torch.optim.AdamW))
"""


def test_optimizers_give_the_same_weights_without_importing_dynamo():
    bypassed, stock = (
        run_command(sys.executable, "-c", TRAINING_PROGRAM, mode).stdout.splitlines()
        for mode in ("bypass", "stock")
    )
    assert (bypassed.pop(1), stock.pop(1)) == ("False", "True")
    assert bypassed == stock
