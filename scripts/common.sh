# shellcheck shell=bash
# Sourced by the other scripts: moves to the top of the checkout, and installs and builds on request.
set -euo pipefail

if [ -n "${LODESTONE_DEPS:-}" ]; then
    LODESTONE_DEPS=$(realpath -m "$LODESTONE_DEPS")
fi
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export LODESTONE_DEPS=${LODESTONE_DEPS:-$PWD/.deps}

# Debian 12's names. Every build needs these, and the last two are what it takes to run.
BUILD_PACKAGES=(
    gcc libc6-dev meson ninja-build pkg-config python3
    libvulkan-dev libvulkan-volk-dev libshaderc-dev glslang-dev spirv-tools spirv-headers
    libcjson-dev libxxhash-dev libpng-dev libgif-dev
    libvulkan1 mesa-vulkan-drivers
)
# For the modules that read OpenVDB, EXR and JPEG. libopenvdb-dev needs Boost, and does not say so.
MODULE_PACKAGES=(g++ libopenvdb-dev libboost-dev libtbb-dev libopenexr-dev libjpeg-dev)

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

# Usage: need_packages [PACKAGE...], beside those that every build needs.
need_packages() {
    local package missing=()
    if ! command -v apt-get >/dev/null; then
        say "Without apt-get, nothing is installed. This needs your system's equivalents of:"
        echo "${BUILD_PACKAGES[*]} ${MODULE_PACKAGES[*]} $*" | fold -s
        return
    fi
    for package in "${BUILD_PACKAGES[@]}" "${MODULE_PACKAGES[@]}" "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *ii* ]] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing with apt-get: ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts the Python packages of tests/requirements.txt on the PATH.
need_python() {
    local venv=$LODESTONE_DEPS/venv
    if ! cmp -s tests/requirements.txt "$venv/installed.txt"; then
        say "Installing the Python packages of tests/requirements.txt into $venv"
        [ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
        "$venv/bin/pip" install --quiet --disable-pip-version-check -r tests/requirements.txt
        cp tests/requirements.txt "$venv/installed.txt"
    fi
    PATH=$venv/bin:$PATH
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
    local folder=$1 again=()
    shift
    say "Building in $folder/"
    [ ! -f "$folder/build.ninja" ] || again=(--reconfigure)
    quietly meson setup "${again[@]}" "$folder" ${LODESTONE_WERROR:+"-Dwerror=$LODESTONE_WERROR"} "$@"
    ninja --quiet -C "$folder"
}
