#!/bin/sh
# Prints a file as a NUL-terminated C array that is named for its path: src/record/views.sql is
# declared `extern const unsigned char src_record_views_sql[];`.
set -eu
name=$(printf '%s' "$1" | tr -c 'A-Za-z0-9' '_')
echo "const unsigned char ${name}[] = {"
od -An -v -tu1 "$1" | sed 's/[0-9][0-9]*/&,/g'
echo "0};"
