# shellcheck shell=bash
# Finds what a run script needs. On Debian and Ubuntu it installs what is missing, and never
# removes a package; elsewhere it names it.

# need THING...: makes sure of each, and turns on its CMake option. A name that is not listed here
# is a command in the package of the same name.
need() {
  local thing missing=()
  for thing in "$@"; do
    case $thing in
      toolchain)
        have "${CXX:-c++}" || missing+=(g++)
        have cmake || missing+=(cmake)
        have ninja || missing+=(ninja-build)
        ;;
      catch2) have_header catch2/catch.hpp || have_header catch2/catch_all.hpp || missing+=(catch2) ;;
      catch2-3) find_catch2_3 </dev/null >&2 ;;
      locales) [[ -d /usr/share/i18n/locales ]] || ! can_install || missing+=(locales) ;;
      benchmark) have_header benchmark/benchmark.h || missing+=(libbenchmark-dev) ;;
      libfuzzer) have_libfuzzer || missing+=(clang-19 libclang-rt-19-dev llvm-19) ;;
      node | room-peers) { have node && have npm; } || missing+=(nodejs npm ca-certificates) ;;
      beast) cmake_options+=(-DROOMWIRE_WITH_BEAST=ON) ;;
      openssl) { have_header openssl/ssl.h && have openssl; } || missing+=(libssl-dev openssl) ;;
      other-versions) find_other_versions </dev/null >&2 ;;
      libwebsockets)
        have_header libwebsockets.h || missing+=(libwebsockets-dev)
        cmake_options+=(-DROOMWIRE_WITH_LIBWEBSOCKETS=ON)
        ;;
      hiredis)
        have_header hiredis/async.h || missing+=(libhiredis-dev)
        cmake_options+=(-DROOMWIRE_WITH_REDIS=ON)
        ;;
      redis-server) have redis-server || have redis-check-rdb || missing+=(redis-tools) ;;
      nginx) have openssl || missing+=(openssl) ;;
      promtool) ;;
      browser)
        have chromium || missing+=(chromium)
        have firefox-esr || have firefox || ! offers_firefox || missing+=(firefox-esr)
        cmake_options+=(-DROOMWIRE_WITH_BROWSER=ON)
        ;;
      peers)
        have_header simdjson.h || missing+=(libsimdjson-dev)
        have_header zlib.h || missing+=(zlib1g-dev)
        have_header google/protobuf/message.h || missing+=(libprotobuf-dev)
        have protoc || missing+=(protobuf-compiler)
        have_header flatbuffers/flatbuffers.h || missing+=(libflatbuffers-dev)
        have flatc || missing+=(flatbuffers-compiler)
        cmake_options+=(-DROOMWIRE_WITH_PEERS=ON)
        ;;
      clang) have clang++-19 || missing+=(clang-19) ;;
      cross-*) have "${thing#cross-}-linux-gnu-g++" || missing+=("g++-${thing#cross-}-linux-gnu") ;;
      qemu) have qemu-s390x || missing+=(qemu-user) ;;
      mingw) have x86_64-w64-mingw32-g++-posix || missing+=(g++-mingw-w64-x86-64-posix) ;;
      *) have "$thing" || missing+=("$thing") ;;
    esac
  done
  if ((${#missing[@]})); then install_packages "${missing[@]}" </dev/null >&2; fi
  if [[ " $* " == *" beast "* ]]; then find_boost </dev/null >&2; fi
  if [[ " $* " == *" redis-server "* ]]; then find_redis_server; fi
  if [[ " $* " == *" nginx "* ]]; then find_program nginx nginx nginx-light </dev/null >&2; fi
  if [[ " $* " == *" promtool "* ]]; then find_promtool </dev/null >&2; fi
  if [[ " $* " == *" node "* ]]; then install_node_modules tests </dev/null >&2; fi
  if [[ " $* " == *" room-peers "* ]]; then install_node_modules bench/rooms </dev/null >&2; fi
}

# holds CONDITION [HEADER]: whether the preprocessor finds CONDITION true, after including HEADER.
holds() {
  printf '%s\n#if !(%s)\n#error\n#endif\n' "${2:+#include <$2>}" "$1" |
    "${CXX:-c++}" -E -x c++ - >/dev/null 2>&1
}

have_header() { holds "__has_include(<$1>)"; }

have_libfuzzer() {
  have clang++-19 &&
    [[ -n $(find -L "$(clang++-19 -print-resource-dir)/" -name 'libclang_rt.fuzzer*' -print -quit) ]]
}

can_install() { have apt-get && [[ -f /etc/debian_version ]]; }

# Debian has the package, and Ubuntu does not.
offers_firefox() { can_install && grep -qx 'ID=debian' /etc/os-release; }

apt_as_root() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@")
  if ((EUID == 0)); then
    "${command[@]}"
  elif have sudo; then
    sudo "${command[@]}"
  else
    die "As root, run: apt-get $*"
  fi
}

install_packages() {
  can_install || die "Install these, named here as Debian names them, and run this again: $*"
  say "Installing $*"
  # One unreachable source fails the update, and the others may still serve.
  if ((EUID == 0)) || have sudo; then apt_as_root update || true; fi
  apt_as_root install -y --no-remove --no-install-recommends "$@" >/dev/null ||
    die "Could not install: $*"
}

# install_from_conda FOLDER ARGUMENT...
install_from_conda() {
  [[ -f $1/.complete ]] && return
  say "Installing into $1: ${*:2}"
  micromamba create -y -q -c conda-forge -p "$@"
  touch "$1/.complete"
}

# Debian 12 has neither Valkey nor libwebsockets 4.3. Without micromamba their tests are skipped.
find_other_versions() {
  have micromamba || return 0
  # shellcheck disable=SC2154 # Set by common.sh.
  local folder=$build_root/other-versions
  install_from_conda "$folder" valkey-server=9 libwebsockets=4.3
  cmake_options+=("-DROOMWIRE_OTHER_VERSIONS=$folder")
}

# Debian's Boost versions conflict with each other, so a missing or old one is never installed
# over: the headers are unpacked into the build folder instead.
find_boost() {
  holds 'BOOST_VERSION >= 108100' boost/version.hpp && return
  # shellcheck disable=SC2154 # Set by common.sh.
  local folder=$build_root/boost
  [[ -d $folder ]] || unpack_boost "$folder"
  cmake_options+=("-DROOMWIRE_BOOST_INCLUDE_DIR=$folder/usr/include")
}

boost_package() {
  apt-cache search --names-only '^libboost1\.(8[1-9]|9[0-9]|1[0-9][0-9])-dev$' |
    sort -V | sed -n '1s/ .*//p'
}

unpack_boost() {
  local advice='Install Boost 1.81 or later (its headers are enough) and run this again.'
  can_install || die "$advice"
  [[ -n $(boost_package) ]] || apt_as_root update || true
  [[ -n $(boost_package) ]] || die "$advice"
  unpack_packages "$1" "$(boost_package)"
}

# unpack_packages FOLDER PACKAGE...: for those whose installation would remove others.
unpack_packages() {
  local folder=$1 scratch file
  shift
  can_install || die "These Debian packages are needed: $*"
  mkdir -p "$build_root"
  scratch=$(mktemp -d "$folder.XXXXXX")
  if ! (cd "$scratch" && apt-get -qq download "$@" 2>/dev/null); then
    apt_as_root update || true
    (cd "$scratch" && apt-get -qq download "$@")
  fi
  say "Unpacking $* into $folder"
  for file in "$scratch"/*.deb; do dpkg-deb --extract "$file" "$scratch/files"; done
  [[ -d $folder ]] || mv "$scratch/files" "$folder"
  rm -r "$scratch"
}

# Debian 12 has Catch2 2. Under a name that starts with catch2, CMake would find it in every build.
find_catch2_3() {
  have_header catch2/catch_all.hpp && return
  have micromamba || die "Install Catch2 3, or micromamba to fetch it, and run this again."
  local folder=$build_root/newer-catch2
  install_from_conda "$folder" catch2=3.5 --no-deps
  cmake_options+=("-DCatch2_DIR=$folder/lib/cmake/Catch2")
}

# Debian's redis-server package would start a service. The program itself is in redis-tools, and
# acts as the server when it is called by that name.
find_redis_server() {
  have redis-server && return
  mkdir -p "$build_root/bin"
  ln -sf "$(command -v redis-check-rdb)" "$build_root/bin/redis-server"
  export PATH=$build_root/bin:$PATH
}

# find_program NAME PACKAGE...: for a program whose installation would start a service.
find_program() {
  have "$1" && return
  local folder=$build_root/$1
  [[ -d $folder ]] || unpack_packages "$folder" "${@:2}"
  export PATH=$PATH:$folder/usr/sbin:$folder/usr/bin
}

# It has a package of its own only since Debian 13.
find_promtool() {
  local package=prometheus
  if can_install && [[ -n $(apt-cache madison promtool) ]]; then package=promtool; fi
  find_program promtool $package
}

install_node_modules() {
  # shellcheck disable=SC2154 # Set by common.sh.
  local folder=$root/$1
  if [[ $folder/package-lock.json -nt $folder/node_modules/.package-lock.json ]]; then
    (cd "$folder" && npm ci)
  fi
}
