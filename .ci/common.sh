# shellcheck shell=bash
# What the run scripts share. Everything here writes to standard error and leaves standard input
# and the working directory alone.

set -euo pipefail

root=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_root=${ROOMWIRE_BUILD_DIR:-$root/build}
[[ $build_root == /* ]] || build_root=$PWD/$build_root
jobs=${ROOMWIRE_JOBS:-$(getconf _NPROCESSORS_ONLN)}

# The arguments that `configure` gives CMake; `need` adds to them.
cmake_options=()

say() { printf '%s\n' "$*" >&2; }

die() {
  say "$*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# shellcheck source=.ci/packages.sh
source "$root/.ci/packages.sh"

# Prints the calling script's opening comment if the argument asks for help.
offer_help() {
  [[ ${1-} == -h || ${1-} == --help ]] || return 0
  sed -n '2,/^$/s/^# \{0,1\}//p' "$0"
  exit 0
}

# locked COMMAND...: keeps two runs from writing to one build folder at once.
locked() {
  mkdir -p "$build"
  (
    if have flock; then flock 9; fi
    "$@" 9>&- </dev/null >&2
  ) 9>"$build/.lock"
}

# configure NAME OPTION...: sets $build to the build folder NAME and brings it up to date.
configure() {
  build=$build_root/$1
  shift
  cmake_options+=("$@")
  if [[ -n ${ROOMWIRE_STRICT-} ]]; then cmake_options+=(-DROOMWIRE_WARNINGS_AS_ERRORS=ON); fi
  if have ccache; then cmake_options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  locked configure_if_changed
}

configure_if_changed() {
  local wanted="$root ${CXX-} ${CXXFLAGS-} ${cmake_options[*]}"
  [[ -f $build/.options && $(<"$build/.options") == "$wanted" ]] && return
  # Without its cache CMake forgets the previous options; objects that are still good stay.
  rm -f "$build/.options" "$build/CMakeCache.txt"
  if ! cmake -S "$root" -B "$build" -G Ninja "${cmake_options[@]}" >"$build/configure.log" 2>&1; then
    die "$(<"$build/configure.log")"
  fi
  printf '%s' "$wanted" >"$build/.options"
}

# compile TARGET...: builds in $build, and says nothing if nothing is stale.
compile() { locked run_ninja "$@"; }

run_ninja() {
  ninja -C "$build" -j "$jobs" ${ROOMWIRE_STRICT:+-k 0} "$@" |
    { grep --line-buffered -avE '^ninja: (Entering|no work)|Re-checking globbed' || true; }
}
