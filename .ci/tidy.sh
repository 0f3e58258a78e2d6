#!/usr/bin/env bash
# The tidy stage of .ci/run: lints the given files, or all the C++.

# shellcheck source=.ci/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# tidy CHECKS FILE ARGUMENT...: CHECKS amends the list in .clang-tidy.
tidy() {
  local output status=0
  output=$(clang-tidy-19 --quiet --config-file="$root/.clang-tidy" --checks="$1" "${@:2}" 2>&1) ||
    status=1
  grep -vE '^([0-9]+ warnings? generated\.)?$' <<<"$output" || true
  return $status
}

# For a file that is not a unit of the build: a header, or one file of a folder of tests.
tidy_file() {
  local language=c++
  if [[ $2 == *.hpp ]]; then language=c++-header; fi
  tidy "$1" "$2" -- -x $language -std=c++20 -Wall -Wextra -Wpedantic -Wconversion -Wshadow \
    -Wno-unused-const-variable -I"$root/include" -I"$root/tests" -I"$root/bench" -I"$root/fuzz" \
    -I"$root/spec/reference" -isystem "$build_root/tidy/generated" \
    -isystem "$build_root/boost/usr/include" -DROOMWIRE_SOURCE_DIR="\"$root\"" \
    -DROOMWIRE_WITH_BEAST=1 -DROOMWIRE_WITH_LIBWEBSOCKETS=1 -DROOMWIRE_WITH_REDIS=1 \
    -DROOMWIRE_TOOL='"roomwire"'
}

# The analyser is slow, and follows paths only from functions in the main file. So it gets the whole
# library as one generated file, and the other checks see the headers through the units.
tidy_job() {
  case $1 in
    *.hpp) tidy_file '-bugprone-*,-misc-*,-modernize-*,-performance-*,-readability-*' "$1" ;;
    *) tidy '-clang-analyzer-*' "$1" -p "$build" ;;
  esac
}

prepare_build() {
  need toolchain clang-19 catch2 benchmark peers beast openssl libwebsockets hiredis
  configure tidy -DCMAKE_CXX_COMPILER=clang++-19 -DROOMWIRE_BUILD_TESTS=ON \
    -DROOMWIRE_BUILD_FUZZERS=ON -DROOMWIRE_BUILD_BENCHMARKS=ON -DROOMWIRE_TEST_BATCH_SIZE=0
  compile roomwire_generated
}

list_jobs() {
  cmake -Doutput="$build/roomwire.hpp" -P "$root/.cmake/single_header.cmake"
  echo "$build/roomwire.hpp"
  sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' "$build/compile_commands.json" |
    grep -v '/catch_main\.cpp$' | sort -u
}

need clang-tidy-19
if (($#)); then
  if grep -qs '#include "embedded_' "$@"; then prepare_build; fi
  status=0
  for file in "$@"; do
    [[ -f $file ]] || die "No such file: $file"
    file=$(CDPATH='' cd "$(dirname "$file")" && pwd)/$(basename "$file")
    tidy_file '' "$file" || status=1
  done
  exit $status
fi

prepare_build
export -f tidy tidy_file tidy_job
export root build build_root
list_jobs | tr '\n' '\0' | xargs -0 -n 1 -P "$jobs" bash -c 'tidy_job "$@"' tidy
