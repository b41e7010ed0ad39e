"""What a lab notebook needs beside NumPy and PyTorch: checks, figures and variants."""

import pkgutil

from neuronkit.notebook.handout import load_limits
from neuronkit.notebook.startup import start

# The installed core has no labs. Their packages are in a course's `neuronkit/` on the import path.
__path__ = pkgutil.extend_path(__path__, __name__)

__all__ = ["load_limits", "start"]
