# shellcheck shell=bash
# Sourced by the other scripts: installs the Debian packages that are missing.

# shellcheck disable=SC2034 # the other scripts use it
build_packages=(build-essential cmake pkg-config libfftw3-dev libhdf5-dev libconfig-dev
    libjansson-dev zlib1g-dev libexpat1-dev libmicrohttpd-dev libsystemd-dev libpng-dev)

install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here; assuming that you have: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Run this as root, then try again: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    # One unreachable third-party repository fails the update, but need not stop the install.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# Debian has no FrameL, which GWF frames need. Without it everything else still builds.
install_framel() {
    if [[ -e build-framel/include/FrameL.h ]] || pkg-config --exists framel; then
        return
    fi
    if ! command -v micromamba >/dev/null; then
        echo "No micromamba to install FrameL with; GWF frames are left out" >&2
        return
    fi
    echo "Installing libframel in build-framel/" >&2
    micromamba create --quiet --yes --no-deps --prefix "$PWD/build-framel" \
        --override-channels --channel conda-forge libframel >&2 ||
        echo "FrameL could not be installed; GWF frames are left out" >&2
}
