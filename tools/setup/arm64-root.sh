#!/bin/sh
# Unpacks the arm64 builds of our libraries into a folder, to link against and to run under qemu.
# apt keeps its lists for this in that folder too, so the machine's own packages are left alone.
#
# usage: arm64-root.sh FOLDER
set -eu
mkdir -p "$1/apt/lists/partial"
cd "$1/apt"
: >status

apt_for_arm64() {
    tool=$1
    shift
    "$tool" -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Acquire::Retries=3 \
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::Status="$PWD/status" \
        -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)" "$@"
}

apt_for_arm64 apt-get update || true # other sources may have nothing for arm64
# With all that they depend on, but for the C library, which comes with the cross compiler.
apt_for_arm64 apt-cache depends --recurse --important libuv1-dev libcjson-dev libsqlite3-dev \
    libxxhash-dev libexpat1-dev zlib1g-dev libzstd-dev libpng-dev libmicrohttpd-dev |
    grep '^[a-z]' | grep -Ev '^(libc6|libc-|linux-libc|libgcc|gcc|libstdc)' >packages
# shellcheck disable=SC2046 # a word for each package
apt_for_arm64 apt-get download $(cat packages)
for archive in ./*.deb; do
    dpkg-deb --extract "$archive" ..
done

# Links to /lib/... would lead out of the folder, to this machine's libraries.
cd ..
find . -type l -lname '/*' -exec sh -c 'ln -sf "$PWD$(readlink "$1")" "$1"' sh {} \;
rm -r apt
