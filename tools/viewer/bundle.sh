#!/bin/sh
# Prints the page that the program carries: the styles, and each module as a data: URL in an import
# map, so that the browser runs the source as it is written. `view` appends the data and closes it.
set -eu
cd "$(dirname "$0")"
LC_ALL=C
export LC_ALL

cat head.html
echo '<style>'
cat styles/*.css
echo '</style>'
echo '<script type="importmap">{"imports": {'
comma=
for module in src/*.js src/*/*.js; do
    printf '%s"viewer/%s": "data:text/javascript;base64,' "$comma" "${module#src/}"
    base64 <"$module" | tr -d '\n'
    echo '"'
    comma=,
done
echo '}}</script>'
echo '<script type="module">import "viewer/main.js";</script>'
echo '<body><p class="message">Opening…<noscript> This page needs JavaScript.</noscript></p>'
