#!/usr/bin/env bash
# Install Python 3.15 and the grader's packages into /opt/neuronlab, on Debian or Ubuntu, amd64 or
# arm64. The system Python is not modified. A second run installs only what is missing.
set -euo pipefail
umask 022  # runners import these packages under their own user ids
cd "$(dirname "${BASH_SOURCE[0]}")"
installer=/opt/neuronlab/installer
prefix=/opt/neuronlab/python
python=$prefix/bin/python3
export DEBIAN_FRONTEND=noninteractive

install_packages() {
    "$installer/bin/uv" pip install --quiet --no-cache --compile-bytecode --python "$python" "$@"
}

if [ ! -x "$python" ]; then
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends ca-certificates libseccomp2 python3-venv
    rm -rf /var/lib/apt/lists/*
    /usr/bin/python3 -m venv "$installer"
    "$installer/bin/pip" install --quiet --no-cache-dir --requirement installer-pins.txt
    "$installer/bin/python" -I install_python.py "$prefix"
    "$python" -m compileall -q -x '/test/' "$prefix/lib/python3.15"
fi

install_packages --no-deps --requirements grader-pins.txt
modules=matplotlib.pyplot,otter,pyseccomp

# Only the bundle of a lab that uses PyTorch has this file.
if [ -f torch-pins.txt ]; then
    index=$(cat torch_index.txt)
    # torchvision works only with the PyTorch build from the same index.
    packages=(torch)
    if grep -qsi '^torchvision' lab-requirements.txt; then packages+=(torchvision); fi
    if [ -n "$index" ]; then
        install_packages --constraints torch-pins.txt --no-deps --default-index "$index" "${packages[@]}" ||
            echo "Could not install PyTorch from $index. Continuing with PyPI's larger build."
    fi
    install_packages --constraints torch-pins.txt "${packages[@]}"
    modules+=,torch
fi

# A version that the lab requires replaces the grader's pin, as it would in a native install.
if [ -s lab-requirements.txt ]; then install_packages --requirements lab-requirements.txt; fi

# Every submission starts in a new container, so create the caches now. A broken install fails here.
"$python" -c "import $modules"
if [ -d grader ]; then "$python" -m compileall -q grader; fi
# The service copies these files, which changes their times, so the bytecode is checked by hash.
if [ -d files ]; then
    "$python" -m compileall -q --invalidation-mode checked-hash files/neuronkit files/reference/*.py ||
        echo "A file that does not compile is left as it is."
fi
