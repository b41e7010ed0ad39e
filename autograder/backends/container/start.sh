#!/usr/bin/env bash
# Run the grader's Python. Without Landlock, only file modes keep runners out of the bundle, the
# submission's metadata, the results and the world-writable directories.
set -euo pipefail
for directory in /autograder /gradescope /tmp /var/tmp /dev/shm /dev/mqueue /run/lock; do
    # Some of these mounts are read-only. The sandbox self-test detects any that stays accessible.
    if [ -d "$directory" ]; then chmod go-rwx "$directory" 2>/dev/null || true; fi
done
install -d -m 711 /var/lib/neuronlab
export TMPDIR=/var/lib/neuronlab PYTHONPATH=/autograder/source/grader
exec /opt/neuronlab/python/bin/python3 "$@"
