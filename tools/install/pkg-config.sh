#!/bin/sh
# Prints tickfray.pc.
#
# usage: pkg-config.sh VERSION PREFIX LIBDIR INCLUDEDIR LIBS
set -eu
prefix=$2

# A folder as pkg-config reads it: relative to the prefix where it can be, and with blanks escaped.
folder() {
    case $1 in
    "$prefix"/*) printf '%s' "\${prefix}${1#"$prefix"}" ;;
    *) printf '%s' "$1" ;;
    esac | sed 's/ /\\ /g'
}

cat <<END
prefix=$(folder "$prefix")
libdir=$(folder "$3")
includedir=$(folder "$4")

Name: tickfray
Description: Headless, deterministic simulation of game AI
Version: $1
Cflags: -I\${includedir}
Libs: -L\${libdir} -ltickfray
Libs.private: $5 -lm -pthread
END
