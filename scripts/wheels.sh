#!/usr/bin/env bash
# Builds the sdist and a manylinux wheel into dist/, and checks them and the other ways to build. x86-64 Linux.
#
#   scripts/wheels.sh [STEP...]     docs/building.md lists the steps and what each needs; the default is "build"
#
# Work goes on outside the checkout, in $EARCORE_WORK or a temporary folder.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=${EARCORE_WORK:-$(mktemp -d)}
[[ -v EARCORE_WORK ]] || trap 'rm -rf "$work"' EXIT
mkdir -p "$work"
cd "$work"
unset PYTHONPATH EARCORE_SIMD OPENBLAS_CORETYPE
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1

python=$("${PYTHON:-python3}" -c 'import sys; print(sys.executable)')
oldest_python=$(sed -n 's/^requires-python = ">=\(.*\)"/\1/p' "$root/pyproject.toml")
newest_python=$(sed -n 's/.*"Programming Language :: Python :: \(3\..*\)".*/\1/p' "$root/pyproject.toml" | tail -1)
platform=manylinux_2_28_x86_64
max_wheel_bytes=10000000

conda_env() { [[ -d $1 ]] || micromamba create --quiet --yes --prefix "$work/$1" -c conda-forge "${@:2}"; }

# new_venv NAME PYTHON PIP_ARGUMENTS...
new_venv() {
  "$2" -m venv --clear "$1"
  "$1/bin/pip" install "${@:3}"
}

[[ -d tools ]] || new_venv tools "$python" build auditwheel patchelf wheel cmake ninja pybind11
PATH=$work/tools/bin:$PATH

# wheel_for PYTHON FOLDER, from the sdist. The old sysroot and the static libstdc++ make it manylinux.
wheel_for() {
  conda_env compiler gxx_linux-64=14 sysroot_linux-64=2.28
  rm -rf source raw
  mkdir source
  tar -xf "$root"/dist/*.tar.gz -C source --strip-components=1
  new_venv builder "$1" build
  CC=$work/compiler/bin/x86_64-conda-linux-gnu-gcc CXX=$work/compiler/bin/x86_64-conda-linux-gnu-g++ \
    LDFLAGS="-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL" \
    builder/bin/python -m build --wheel --outdir raw -Cbuild-dir=build source
  # conda-forge's compiler writes its own folder into every library's search path.
  wheel unpack raw/*.whl --dest raw/files
  find raw/files -name '*.so' -exec patchelf --remove-rpath {} \;
  wheel pack raw/files/* --dest-dir raw
  auditwheel repair --plat $platform --wheel-dir "$2" raw/*.whl
}

# cmake_module FOLDER CMAKE_ARGUMENTS...: the package, with its modules, in FOLDER/earcore.
cmake_module() {
  cmake -S "$root" -B "$1" -G Ninja -DEARCORE_PYTHON=ON -Dpybind11_DIR="$(pybind11-config --cmakedir)" "${@:2}"
  cmake --build "$1" --parallel "$(nproc)"
  rm -rf "$1/earcore"
  cp -r "$root/python/earcore" "$1/"
  find "$1/earcore" -name '*.so' -delete
  cmake --install "$1" --component python --prefix "$1"
}

kernel_tests() { "$@" -m pytest -q -p no:cacheprovider "$root"/tests/{kernels,default_method/test_core_stages.py}; }

step_build() {
  rm -rf "$root/dist"
  pyproject-build --sdist --outdir "$root/dist" "$root"
  wheel_for "$python" "$root/dist"
  auditwheel show "$root"/dist/*.whl
  (($(stat -c %s "$root"/dist/*.whl) < max_wheel_bytes))
  ls -l "$root/dist"
}

step_wheel() {
  new_venv user "$python" --only-binary :all: "$root"/dist/*.whl
  PATH=$work/user/bin earcore demo
}

step_sdist() {
  new_venv user "$python" --no-cache-dir "$root"/dist/*.tar.gz
  user/bin/earcore demo
}

step_git() {
  new_venv user "$python" --no-cache-dir "git+file://$root"
  user/bin/earcore demo
}

step_no_avx() {
  new_venv user "$python" "$root"/dist/*.whl
  for cpu_and_level in Nehalem:baseline Haswell:avx2; do
    emulated=(qemu-x86_64 -cpu "${cpu_and_level%:*}" user/bin/python)
    [[ $("${emulated[@]}" -c 'from earcore import kernels; print(kernels.SIMD_LEVEL)') == "${cpu_and_level#*:}" ]]
    "${emulated[@]}" -m earcore demo
  done
}

step_neighbours() {
  new_venv user "$python" "$root"/dist/*.whl "${TORCH:-torch}" open3d
  for first in "torch, open3d, earcore.kernels" "earcore.kernels, open3d, torch"; do
    user/bin/python -c "
import $first, earcore.cli, sys
points = torch.rand(5000, 3) @ torch.eye(3) * 50
open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.numpy())).estimate_normals()
assert earcore.kernels.local_pca(points).shape == (5000,)
sys.exit(earcore.cli.main(['demo']))"
  done
}

# check_python VERSION PIP_ARGUMENTS...
check_python() {
  conda_env "python$1" "python=$1"
  rm -rf wheels
  wheel_for "python$1/bin/python" wheels
  new_venv user "python$1/bin/python" "$(echo wheels/*.whl)[test]" "${@:2}"
  user/bin/python -c 'import numpy, sys; print(sys.version, numpy.__version__)'
  user/bin/earcore demo
  user/bin/python -m pytest -q -p no:cacheprovider "$root/tests"
}

# Every run-time dependency at the lowest version that pyproject.toml allows.
step_oldest() {
  mapfile -t floors < <(sed -n '/^dependencies/,/^]/s/ *"\(.*\)>=\(.*\)",/\1==\2/p' "$root/pyproject.toml")
  check_python "$oldest_python" "${floors[@]}"
}

step_newest() { check_python "$newest_python"; }

step_clang() {
  new_venv user "$python" numpy pillow scipy pytest
  CC=clang CXX=clang++ cmake_module clang -DPython_EXECUTABLE="$work/user/bin/python"
  PYTHONPATH=$work/clang kernel_tests user/bin/python
}

step_aarch64() {
  conda_env arm --platform linux-aarch64 python=3.11
  tools/bin/pip install --upgrade --target arm/lib/python3.11/site-packages --python-version 3.11 --only-binary :all: \
    --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 numpy pillow scipy pytest
  printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu "%s" "$@"\n' "$work/arm/bin/python3.11" >arm/emulated
  chmod +x arm/emulated
  CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ cmake_module aarch64 -DCMAKE_SYSTEM_NAME=Linux \
    -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DPython_EXECUTABLE="$work/arm/emulated" \
    -DPython_INCLUDE_DIR="$work/arm/include/python3.11" -DPYBIND11_USE_CROSSCOMPILING=OFF
  PYTHONPATH=$work/aarch64 kernel_tests arm/emulated
}

step_example() {
  cmake -S "$root/examples/cpp" -B example -G Ninja
  cmake --build example --parallel "$(nproc)"
  example/shape_of_a_dome
}

(($#)) || set -- build
[[ $1 != all ]] || set -- build wheel sdist git no_avx neighbours oldest newest clang aarch64 example
for step; do
  echo "== $step"
  "step_$step"
done
echo "== passed: $*"
