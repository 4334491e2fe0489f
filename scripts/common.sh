# shellcheck shell=bash
# Sourced by the other scripts: moves to the top of the checkout, and installs and builds on request.
set -euo pipefail

if [ -n "${LODESTONE_DEPS:-}" ]; then
    LODESTONE_DEPS=$(realpath -m "$LODESTONE_DEPS")
fi
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export LODESTONE_DEPS=${LODESTONE_DEPS:-$PWD/.deps}

# The names in Debian 12 and 13. Every build needs these, and the last two are what it takes to run.
BUILD_PACKAGES=(
    gcc libc6-dev meson ninja-build pkg-config python3
    libvulkan-dev libvulkan-volk-dev libshaderc-dev glslang-dev spirv-tools spirv-headers
    libcjson-dev libxxhash-dev libpng-dev libgif-dev zlib1g-dev
    libvulkan1 mesa-vulkan-drivers
)
# For the modules that read OpenVDB, EXR and JPEG. libopenvdb-dev needs Boost, and does not say so.
MODULE_PACKAGES=(g++ libopenvdb-dev libboost-dev libtbb-dev libopenexr-dev libjpeg-dev)
# shellcheck disable=SC2034 # for scripts/fuzz, and for scripts/test to ask for with the rest
FUZZ_PACKAGES=(clang libclang-rt-dev llvm)
# Older ones do not do.
declare -A LEAST_VERSIONS=([meson]=1.0 [python3]=3.11 [libopenexr-dev]=3)

say() {
    printf '==> %s\n' "$*"
}

fail() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 2
}

# Prints the comment at the top of the script, and exits.
show_usage() {
    sed -n '2,/^[^#]\|shellcheck/{/shellcheck/d;s/^# \?//p}' "scripts/${0##*/}"
    exit
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "sudo is missing; run this as root, then try again: $*"
    fi
}

# Usage: shortfall installed|candidate PACKAGE. Prints why that version will not do, if it will not.
shortfall() {
    local version least=${LEAST_VERSIONS[$2]:-0}
    if [ "$1" = installed ]; then
        version=$(dpkg-query -W -f '${db:Status-Abbrev} ${Version}\n' "$2" 2>/dev/null |
            awk '$1 ~ /^[ih]i/ { print $2; exit }') || true
    else
        version=$(LC_ALL=C apt-cache policy "$2" | awk '$1 == "Candidate:" && !n++ { print $2 }')
    fi
    if [ "${version:-(none)}" = "(none)" ]; then
        echo "$2 is not available"
    elif dpkg --compare-versions "${version#*:}" lt "$least"; then
        echo "$2 is $version, and $least or later is needed"
    fi
}

# Usage: refuse_system SHORTFALLS
refuse_system() {
    fail "nothing was installed, because this system's packages fall short:
    ${1//$'\n'/$'\n'    }
Run this in Debian 12 or 13 instead: in a container, or in a folder that debootstrap fills, as
docs/installing.md shows. The tarball that scripts/package makes there also runs on this system."
}

# Usage: alone NAME COMMAND... Waits for any other script that is at work under the same name.
alone() (
    mkdir -p "$LODESTONE_DEPS/locks"
    exec {lock}>>"$LODESTONE_DEPS/locks/${1##*/}"
    flock "$lock"
    "${@:2}" {lock}>&- # or a daemon that apt-get starts would keep the lock
)

# Usage: need_packages [PACKAGE...], beside those that every build needs.
need_packages() {
    alone apt install_packages "$@"
}

install_packages() {
    local package shortfalls missing=()
    if ! command -v apt-get >/dev/null; then
        say "Without apt-get, nothing is installed. This needs your system's equivalents of:"
        echo "${BUILD_PACKAGES[*]} ${MODULE_PACKAGES[*]} $*" | fold -s
        return
    fi
    for package in "${BUILD_PACKAGES[@]}" "${MODULE_PACKAGES[@]}" "$@"; do
        [ -z "$(shortfall installed "$package")" ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    as_root apt-get update -qq
    shortfalls=$(for package in "${missing[@]}"; do shortfall candidate "$package"; done)
    [ -z "$shortfalls" ] || refuse_system "$shortfalls"
    say "Installing with apt-get: ${missing[*]}"
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Usage: install_once FOLDER CONTENTS COMMAND... Runs it, unless FOLDER was filled with just those.
install_once() {
    if [ "$(cat "$1/installed.txt" 2>/dev/null)" != "$2" ]; then
        "${@:3}"
        echo "$2" >"$1/installed.txt"
    fi
}

# Puts the Python packages of tests/requirements.txt on the PATH.
need_python() {
    local venv=$LODESTONE_DEPS/venv
    alone pip install_once "$venv" "$(cat tests/requirements.txt)" install_python "$venv"
    PATH=$venv/bin:$PATH
    # Only the few modules that are imported get compiled, and that once.
    unset PYTHONDONTWRITEBYTECODE
    export PYTHONPYCACHEPREFIX=$LODESTONE_DEPS/bytecode
}

install_python() {
    local venv=$1
    say "Installing the Python packages of tests/requirements.txt into $venv"
    [ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r tests/requirements.txt
}

# Usage: install_from_conda_forge FOLDER SIZE SCRATCH PACKAGE...
# Without micromamba it uses py-rattler, the conda project's own installer, from PyPI.
install_from_conda_forge() {
    local folder=$1 size=$2 scratch=$3
    shift 3
    say "Installing from conda-forge into $folder (about $size): $*"
    rm -rf "$folder"
    if command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$folder" --override-channels -c conda-forge "$@"
        return
    fi
    python3 -m venv "$scratch/venv" || fail "that needs micromamba, or python3-venv"
    "$scratch/venv/bin/pip" install --quiet --disable-pip-version-check py-rattler
    "$scratch/venv/bin/python" - "$folder" "$scratch/packages" "$@" <<'PYTHON'
import asyncio, os, pathlib, sys, rattler

async def install(prefix, cache, *packages):
    machine = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, prefix, cache_dir=pathlib.Path(cache), show_progress=False)

asyncio.run(install(*sys.argv[1:]))
os._exit(0)  # rattler's threads can crash Python 3.13 while it shuts down
PYTHON
}

# Has malloc ask for huge pages in what is started from here on. In a virtual machine, that saves
# clang-tidy a quarter of its time.
use_huge_pages() {
    export GLIBC_TUNABLES=${GLIBC_TUNABLES-glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x400000}
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

# Usage: build FOLDER [MESON-OPTION...]. Warnings are errors where LODESTONE_WERROR is true.
build() {
    alone "$1" configure_and_compile "$@"
}

configure_and_compile() {
    local folder=$1 again=()
    shift
    say "Building in $folder/"
    [ ! -f "$folder/build.ninja" ] || again=(--reconfigure)
    quietly meson setup "${again[@]}" "$folder" ${LODESTONE_WERROR:+"-Dwerror=$LODESTONE_WERROR"} "$@"
    ninja --quiet -C "$folder"
}
