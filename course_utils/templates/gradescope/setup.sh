#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
cd /autograder/source

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes libseccomp2 python3-venv

# Students' code must be able to read Python and its libraries, so none of it goes in root's home.
umask 022
export UV_PYTHON_INSTALL_DIR=/opt/course/python UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
python3 -m venv /opt/course/uv
/opt/course/uv/bin/pip install --no-cache-dir uv
# The image's own Python is too old, so uv fetches the version that built this zip.
/opt/course/uv/bin/uv venv --python "$(cat python-version)" /opt/course/venv
/opt/course/uv/bin/uv pip install --python /opt/course/venv --requirements requirements.txt
cp --recursive lib /opt/course/lib
/opt/course/venv/bin/python -m compileall -q /opt/course/lib
chmod --recursive go=u-w /opt/course

# A broken installation should fail the build, and not a student's submission.
PYTHONPATH=/opt/course/lib /opt/course/venv/bin/python -P -c \
    "import tensorflow, keras, course_utils.grading.autograder"
