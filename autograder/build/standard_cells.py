"""The cells that the build adds to every lab: set-up and hand-in."""

import json
from string import Template
from urllib.parse import quote, urldefrag

# Both graders import one of the two modules first, so under them the cell reads no file and makes
# no request. The handout's own notebook is not extracted: it could overwrite the student's work.
SETUP_TEMPLATE = Template("""\
# Run this cell first. It loads the checks (`grader`) and the pictures (`show`).
import os, pathlib, sys


def fetch_lab_files(urls):  # for a notebook that was opened alone, as on Colab
    import io, urllib.request, zipfile

    uploads = sorted(pathlib.Path.cwd().glob("student*.zip"), key=os.path.getmtime, reverse=True)
    for url in [path.as_uri() for path in uploads] + urls:
        try:
            handout = zipfile.ZipFile(io.BytesIO(urllib.request.urlopen(url, timeout=60).read()))
            handout.getinfo("$lab/tests/$lab/lab.json")
            names = [name for name in handout.namelist() if name != "$lab/$lab.ipynb"]
            return handout.extractall(members=names)
        except Exception as error:
            print(f"Could not get this lab's files from {url}: {error}")
    raise SystemExit(
        "This notebook needs the files that came with it. On Colab or JupyterHub, open Files in "
        "the left bar, upload student.zip, and run this cell again. On your own computer, keep "
        "the notebook in the unzipped folder."
    )


if not {"neuronkit", "otter"} & set(sys.modules):
    if not any(os.path.isdir(os.path.join(entry, "tests/$lab")) for entry in sys.path):
        if not os.path.isdir("$lab/tests/$lab"):
            fetch_lab_files($urls)
        sys.path.insert(0, os.path.abspath("$lab"))

import neuronkit

grader, show = neuronkit.start("$lab")""")
URL_SAFE_CHARACTERS = "%/:=&?~+!$,;@()*[]"

HAND_IN_TEXT = """\
## Hand in

1. **Save** the notebook.
2. Run the cell below. It runs your *saved* notebook from the top in a fresh Python, as the grader \
will, and tells you what would go wrong.
3. Upload this `.ipynb` file. Its name does not matter. On Colab, get it from *File > Download > \
Download .ipynb*."""


def render_setup_cell(lab: str, handout_url: str) -> str:
    """The cell's source. In `handout_url`, which may be empty, `{lab}` stands for `lab`."""
    # Percent-encoding leaves no character that Python or otter's markers would interpret.
    url = quote(urldefrag(handout_url.strip().replace("{lab}", lab)).url, URL_SAFE_CHARACTERS)
    return SETUP_TEMPLATE.substitute(lab=lab, urls=json.dumps([url] if url else []))
