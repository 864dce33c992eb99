# shellcheck shell=bash
# Sourced after packages.sh by checks that need a system of their own, in a folder. They need root.

# debian_root FOLDER SUITE: makes a minimal Debian, unless it is there. Its packages start nothing.
debian_root() {
    if ((EUID != 0)); then
        echo "Run this as root: it makes a Debian system in a folder, and enters it" >&2
        return 1
    fi
    [[ ! -e $1/usr/sbin/policy-rc.d ]] || return 0
    install_packages debootstrap debian-archive-keyring
    echo "Making a Debian $2 system in $1" >&2
    debootstrap --variant=minbase "$2" "$1" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >/dev/null
    printf '#!/bin/sh\nexit 101\n' >"$1/usr/sbin/policy-rc.d"
    chmod +x "$1/usr/sbin/policy-rc.d"
}

# root_apt FOLDER ARGUMENT...
root_apt() {
    DEBIAN_FRONTEND=noninteractive LC_ALL=C chroot "$1" \
        apt-get -qq -y --no-install-recommends -o Dpkg::Use-Pty=0 "${@:2}" >/dev/null
}
