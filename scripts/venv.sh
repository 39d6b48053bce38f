#!/bin/sh
# Makes a Python environment in a folder, with one of the groups of packages that pyproject.toml lists.
set -eu
venv=$1
packages=$venv/$2.txt

[ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
"$venv/bin/python" - "$(dirname "$0")/../pyproject.toml" "$2" >"$packages" <<'END'
import sys, tomllib
print(*tomllib.load(open(sys.argv[1], "rb"))["dependency-groups"][sys.argv[2]], sep="\n")
END
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$packages"
