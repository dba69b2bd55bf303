# shellcheck shell=bash
# Sourced by the scripts that build. SCREE_BUILD_DIR names the build folder (default: build).

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # for the scripts that source this one
build=$(mkdir -p "${SCREE_BUILD_DIR:-$root/build}" && cd "${SCREE_BUILD_DIR:-$root/build}" && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}

# configure FOLDER [CMAKE_OPTION...]. A folder that is already configured keeps its generator and options.
configure() {
  local folder=$1 defaults=()
  shift
  if [[ ! -e $folder/CMakeCache.txt ]]; then
    defaults=(-DSCREE_JOIN_SOURCES=ON)
    if command -v ninja >/dev/null; then defaults+=(-G Ninja); fi
  fi
  cmake -S "$root" -B "$folder" "${defaults[@]}" "$@"
}

# compile FOLDER [TARGET...]
compile() {
  cmake --build "$1" --parallel "$jobs" ${2:+--target} "${@:2}"
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  ctest --test-dir "$1" --parallel "$jobs" --output-on-failure --no-tests=error --timeout 1500 "${@:2}"
}
