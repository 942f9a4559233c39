#!/bin/sh
# Finds which packages of packages.txt are missing. `check` names them and fails; `install` installs
# them where there is apt-get, and names them elsewhere.
#
# usage: packages.sh check|install GROUP...
set -eu
: "${CC:=cc}" "${PKG_CONFIG:=pkg-config}" "${PYTHON:=python3}"

present() {
    case $1 in
    compiler) echo '#include <stdio.h>' | $CC -E -x c - ;;
    pkg-config) $PKG_CONFIG --version ;;
    library) $PKG_CONFIG --exists "$2" ;;
    command) command -v "$2" ;;
    fuzzer) find "$(clang -print-resource-dir)" -name 'libclang_rt.fuzzer*' | grep . ;;
    file) test -e "$2" ;;
    module) $PYTHON -c "import sys, importlib.util as u; sys.exit(not u.find_spec('$2'))" ;;
    esac </dev/null >/dev/null 2>&1
}

# Prints " NAME" for each missing package.
missing() {
    while read -r group package probe subject _; do
        case " $groups " in
        *" ${group:-#} "*) present "$probe" "$subject" || printf ' %s' "$package" ;;
        esac
    done <"$(dirname "$0")/packages.txt"
}

# A library that is there but too old is as new as the system has it, so installing will not help.
check_versions() {
    while read -r group _ probe subject least; do
        case " $groups " in *" ${group:-#} "*) ;; *) continue ;; esac
        if [ -n "$least" ] && present "$probe" "$subject" && ! present "$probe" "$subject >= $least"
        then
            echo "tickfray needs $subject $least or later, and this system has" \
                "$($PKG_CONFIG --modversion "$subject")." >&2
            echo "Install a newer one, and add its folder of .pc files to PKG_CONFIG_PATH." >&2
            exit 1
        fi
    done <"$(dirname "$0")/packages.txt"
}

give_up() {
    echo "These are missing, by their names in Debian and Ubuntu:$wanted" >&2
    echo "$1" >&2
    exit 1
}

apt_get() {
    $become_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
        -o Acquire::Retries=3 "$@"
}

action=$1
shift
groups=$*
check_versions
wanted=$(missing)
[ -n "$wanted" ] || exit 0

command -v apt-get >/dev/null || give_up "Install your system's packages of them, and try again."
[ "$action" = install ] || give_up "'make setup' installs them."
become_root=
if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || give_up "There is no sudo. As root: apt-get install$wanted"
    become_root=sudo
fi

echo "Installing${become_root:+, with sudo}:$wanted"
apt_get update || true # a broken source of other packages need not stop us
# shellcheck disable=SC2086 # a word for each package
apt_get install -y --no-install-recommends $wanted >/dev/null

wanted=$(missing)
[ -z "$wanted" ] || give_up "They are installed, but CC=$CC or PYTHON=$PYTHON cannot use them."
check_versions
