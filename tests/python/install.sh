#!/usr/bin/env bash
# install.sh WAY PYTHON BUILD: gets the package as a user would, and runs the manual's examples outside the checkout.
# WAY is cmake, wheel or git. The last installs the checkout's newest commit.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
way=$1 python=$2 build=$(realpath "$3")
scratch=$(mktemp -d -t plenum-python-XXXXXX)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

if [[ $way == cmake ]]; then
  cmake --install "$build" --prefix first >/dev/null
  mv first moved
  export PYTHONPATH=$scratch/moved/lib/python3/dist-packages
else
  "$python" -m venv --system-site-packages venv
  python=$scratch/venv/bin/python3
  # SKBUILD_PATH may name a folder that has scikit-build-core, for a machine without PyPI.
  pip() { PYTHONPATH=${SKBUILD_PATH:-} "$python" -m pip "$1" --no-deps ${SKBUILD_PATH:+--no-build-isolation} "${@:2}"; }
  if [[ $way == wheel ]]; then
    pip wheel --wheel-dir wheels "$checkout"
    pip install wheels/plenum-*.whl
  else
    pip install "git+file://$checkout@$(git -C "$checkout" rev-parse HEAD)"
  fi
fi

package=$("$python" -c 'import plenum; print(plenum.__path__[0])')
[[ $package == "$scratch"/* && -f $package/py.typed && -f $package/_core.pyi ]] || { echo "FAILED: $package" >&2; exit 1; }
if ldd "$package"/_core.*.so | grep libplenum | grep -vF "$scratch"; then
  echo "FAILED: the module uses libraries from outside the install" >&2
  exit 1
fi
PLENUM_BIN=$build/bin "$checkout/scripts/launch" "$python" -B "$checkout/tests/python/manual_test.py"
