"""Usage: python -m data.lab5_photos HANDOUT PUBLIC SECRET SOLVED [PHOTOS]."""

import sys
from pathlib import Path

from data.lab5_photos.directory import PhotoDirectoryError
from data.lab5_photos.evaluation import TargetRangeError
from data.lab5_photos.preparation import prepare_data

try:
    prepare_data(*map(Path, sys.argv[1:]))
except (PhotoDirectoryError, TargetRangeError) as error:
    sys.exit(str(error))
