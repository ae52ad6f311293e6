# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Sourced by the other scripts. prepare_tree configures an ns-3 tree with this checkout as
# contrib/fdd-mimo, and sets $tree to its path. All log output goes to standard error.
#
# macOS has bash 3.2, where set -u treats an empty array or an empty "$@" as unset. A list that
# may be empty is therefore expanded as ${list[@]+"${list[@]}"} or ${1+"$@"}.

checkout=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/fdd-mimo
onnx_prefix=$cache/onnxruntime
profile=${FDD_MIMO_PROFILE:-optimized}
job_count=$(getconf _NPROCESSORS_ONLN)
compiler=${CXX:-c++}
# With CLICOLOR=1, ns-3 adds a compiler flag, so changing terminals would trigger a full rebuild.
export CLICOLOR=0
readonly ns3_version=3.43
readonly ns3_sha256=b8873410948be3ae468ff97e7dfca3d6d8248a2c831e9f24d015483009bafb8d

log_message() { printf 'fdd-mimo: %s\n' "$*" >&2; }
exit_with_error() {
  log_message "$*"
  exit 1
}
has_command() { command -v "$1" >/dev/null; }

# install_packages NAME...: install the packages with apt, or exit with an error that lists them.
install_packages() {
  [ $# -gt 0 ] || return 0
  local root_command=env
  has_command apt-get ||
    exit_with_error "apt-get not found; install the equivalents of these Debian packages: $*"
  if [ "$(id -u)" -ne 0 ]; then
    has_command sudo || exit_with_error "sudo not found; run as root: apt-get install $*"
    root_command=sudo
  fi
  log_message "installing $*"
  "$root_command" apt-get update -qq >&2
  "$root_command" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "$@" >&2
}

# has_header FILE: succeed if FILE is on the compiler's include path or in a CMake search prefix.
has_header() {
  local prefix include_flags=-I/usr/local/include
  for prefix in "${CONDA_PREFIX:-}" "${HOMEBREW_PREFIX:-}" /opt/homebrew /opt/local; do
    [ -z "$prefix" ] || include_flags+=" -I$prefix/include"
  done
  # shellcheck disable=SC2086 # CXX may contain several words, such as "ccache g++"
  printf '#if !__has_include(<%s>) && !__has_include(<eigen3/%s>)\n#error\n#endif\n' "$1" "$1" |
    $compiler ${CXXFLAGS:-} $include_flags -E -x c++ - >/dev/null 2>&1
}

install_build_tools() {
  local missing_packages=()
  # Debian's stable releases do not provide GCC 16 or CMake 4.4.
  has_command "${compiler%% *}" ||
    exit_with_error "compiler '$compiler' not found; install GCC 16 and set CXX to it"
  has_command cmake || exit_with_error "cmake not found; install CMake 4.4"
  has_command ninja || missing_packages+=(ninja-build)
  has_command python3 || missing_packages+=(python3)
  has_command bzip2 || missing_packages+=(bzip2)
  has_header Eigen/Core || missing_packages+=(libeigen3-dev)
  has_header boost/version.hpp || missing_packages+=(libboost-dev)
  has_header nlohmann/json.hpp || missing_packages+=(nlohmann-json3-dev)
  # Only --plot needs gnuplot, so install it only if that causes no additional sudo prompt.
  if ! has_command gnuplot && has_command apt-get &&
    { [ ${#missing_packages[@]} -gt 0 ] || [ "$(id -u)" -eq 0 ]; }; then
    missing_packages+=(gnuplot-nox)
  fi
  install_packages ${missing_packages[@]+"${missing_packages[@]}"}
}

# find_debian_mirror DIRECTORY: print the URI of the first apt source whose Origin and Label are
# Debian. A vendor repository may have the same suite name, but has a different Origin. The package
# lists are downloaded into DIRECTORY.
find_debian_mirror() {
  local apt_command=(apt-get -qq -o "Dir::State::lists=$1/lists" -o "Dir::Cache=$1/cache")
  mkdir -p "$1/lists/partial" "$1/cache"
  # Ignore unreachable sources.
  "${apt_command[@]}" update >&2 || true
  # shellcheck disable=SC2016 # apt expands it
  "${apt_command[@]}" indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

# Debian 13's source package contains the ns-3 release. Download it from apt's configured mirror
# with a temporary source list, so that the system's apt lists are not modified.
download_ns3() {
  local hint="download ns-$ns3_version or later from nsnam.org, and set NS3_DIR to it"
  local mirror download_directory=$cache/download
  has_command apt-get || exit_with_error "apt-get not found: $hint"
  log_message "downloading ns-$ns3_version into $cache"
  rm -rf "$download_directory"
  mirror=$(find_debian_mirror "$download_directory")
  [ -n "$mirror" ] || exit_with_error "no Debian mirror in the apt sources: $hint"

  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" \
    >"$download_directory/sources.list"
  local apt_command=(apt-get -qq -o "Dir::Etc::sourcelist=$download_directory/sources.list"
    -o Dir::Etc::sourceparts=- -o "Dir::State::lists=$download_directory/lists"
    -o "Dir::Cache=$download_directory/cache")
  (cd "$download_directory" && "${apt_command[@]}" update &&
    "${apt_command[@]}" source --download-only ns3) >&2 ||
    exit_with_error "downloading the ns3 source package from $mirror failed: $hint"
  local archive=$download_directory/ns3_$ns3_version.orig.tar.bz2
  echo "$ns3_sha256  $archive" | sha256sum --check --quiet >&2 ||
    exit_with_error "SHA-256 mismatch for $archive: $hint"
  tar -xjf "$archive" -C "$download_directory" --strip-components=1 \
    "ns-allinone-$ns3_version/ns-$ns3_version"
  mv "$download_directory/ns-$ns3_version" "$cache/"
  rm -rf "$download_directory"
}

# ns-3 stores its configuration in its root directory. A tree of symbolic links to the ns-3 sources
# gives this build a separate root directory.
mirror_ns3() {
  local source_directory=$1 entry name
  mkdir -p "$tree/contrib" "$tree/scratch"
  cp -p "$source_directory/scratch/CMakeLists.txt" "$tree/scratch/"
  for entry in "$source_directory"/*; do
    name=${entry##*/}
    case $name in
    build | cmake-cache* | cmake-build* | contrib | scratch | testpy-output | __pycache__) ;;
    *) if [ -d "$entry" ]; then ln -sfn "$entry" "$tree/$name"; else cp -p "$entry" "$tree/"; fi ;;
    esac
  done
}

link_module() {
  local link=$tree/contrib/fdd-mimo stub
  if [ "$(readlink "$link")" != "$checkout" ]; then
    # Another checkout's files may be older than the objects, and so would not be recompiled.
    rm -rf "$tree/cmake-cache/contrib/fdd-mimo" "$tree/cmake-cache/fdd-mimo-options"
    ln -sfn "$checkout" "$link"
  fi
  # ns-3 does not regenerate the forwarding stub of a header that has moved.
  for stub in "$tree"/build/include/ns3/fdd-*.h; do
    if [ -f "$stub" ] && [ "${stub##*/}" != fdd-mimo-module.h ] &&
      [ ! -f "$(cut -d'"' -f2 "$stub")" ]; then
      rm -f "$stub" "$tree/cmake-cache/fdd-mimo-options"
    fi
  done
}

# CMake caches the compiler that it first detects, so a toolchain change requires a clean build.
clean_if_toolchain_changed() {
  local stamp_file=$tree/cmake-cache/fdd-mimo-toolchain toolchain
  toolchain=$($compiler --version && cmake --version)
  if [ ! -f "$stamp_file" ] || [ "$(cat "$stamp_file")" != "$toolchain" ]; then
    rm -rf "$tree/cmake-cache" "$tree/build"
    mkdir "$tree/cmake-cache"
    echo "$toolchain" >"$stamp_file"
  fi
}

# Call CMake directly with the options of ./ns3, which does not run as root or on Python 3.14.
configure_ns3() {
  local stamp_file=$tree/cmake-cache/fdd-mimo-options
  # Only the tests need the other modules, so building an example does not build them.
  local modules="fdd-mimo;buildings;config-store;csma;flow-monitor;internet-apps;olsr"
  local mpi_enabled=OFF
  if has_command mpicxx; then
    modules+=";mpi"
    mpi_enabled=ON
  fi
  local build_type=$profile asserts_and_logs=ON native_optimizations=OFF
  case $profile in
  optimized) build_type=release asserts_and_logs=OFF native_optimizations=ON ;;
  release) asserts_and_logs=OFF ;;
  esac
  local options=(-G Ninja "-DCMAKE_BUILD_TYPE=$build_type" "-DNS3_ASSERT=$asserts_and_logs"
    "-DNS3_LOG=$asserts_and_logs" "-DNS3_NATIVE_OPTIMIZATIONS=$native_optimizations"
    "-DNS3_ENABLED_MODULES=$modules" "-DNS3_MPI=$mpi_enabled"
    -DNS3_EXAMPLES=ON -DNS3_TESTS=ON -DNS3_FILTER_MODULE_EXAMPLES_AND_TESTS=fdd-mimo
    -DNS3_WARNINGS_AS_ERRORS=OFF -DNS3_GTK3=OFF -DNS3_PYTHON_BINDINGS=OFF
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "-DFDD_MIMO_WERROR=${FDD_MIMO_WERROR:-OFF}"
    '-UFDD_MIMO_ONNX_*' "-DFDD_MIMO_SANITIZE=${FDD_MIMO_SANITIZE:-}")
  if [ -n "${ONNXRUNTIME_DIR:-}" ] || [ -f "$onnx_prefix/lib/libonnxruntime.so" ]; then
    options+=("-DONNXRUNTIME_DIR=${ONNXRUNTIME_DIR:-$onnx_prefix}")
  fi
  if [ ! -f "$stamp_file" ] || [ "$(cat "$stamp_file")" != "${options[*]}" ]; then
    log_message "configuring $tree; the first build takes several minutes"
    cmake -S "$tree" -B "$tree/cmake-cache" "${options[@]}" >&2
    echo "${options[*]}" >"$stamp_file"
  fi
}

# Holds a lock until release_tree or the end of the script, to serialise concurrent builds.
prepare_tree() {
  local source_directory
  if [ -n "${NS3_DIR:-}" ] && { [ ! -f "$NS3_DIR/ns3" ] || [ ! -d "$NS3_DIR/src/core" ]; }; then
    exit_with_error "NS3_DIR is '$NS3_DIR', but must be the root directory of an ns-3 tree"
  fi
  case $profile in
  optimized | release | default | debug) ;;
  *) exit_with_error "FDD_MIMO_PROFILE is '$profile', but must be optimized, release, default or debug" ;;
  esac
  install_build_tools
  mkdir -p "$cache"
  exec 9>"$cache/lock"
  if has_command flock; then flock 9; fi
  source_directory=$cache/ns-$ns3_version
  if [ -n "${NS3_DIR:-}" ]; then
    source_directory=$(cd "$NS3_DIR" && pwd -P)
  elif [ ! -d "$source_directory" ]; then
    download_ns3
  fi
  # Each combination of profile, compiler and sanitizer use has a separate tree.
  local variant=${FDD_MIMO_SANITIZE:+sanitized}${CXX:-}${profile#optimized}
  tree=$source_directory
  if [ -n "${NS3_DIR:-}$variant" ]; then
    tree=$cache/tree-$(printf %s "$source_directory$variant" | cksum | cut -d' ' -f1)
  fi
  # Replace the download lock with a per-tree lock, so that other trees can build concurrently.
  exec 9>"$tree.lock"
  if has_command flock; then flock 9; fi
  [ "$tree" = "$source_directory" ] || mirror_ns3 "$source_directory"
  clean_if_toolchain_changed
  link_module
  configure_ns3
}

release_tree() { exec 9>&-; }

# get_executable_path DIRECTORY NAME: print the path of program NAME in $tree/build/DIRECTORY.
get_executable_path() {
  local suffix=-$profile
  printf '%s\n' "$tree/build/$1"/ns3*-"$2${suffix#-release}"
}

# build_targets TARGET...
build_targets() { ninja -C "$tree/cmake-cache" -j "$job_count" "$@" >&2; }
