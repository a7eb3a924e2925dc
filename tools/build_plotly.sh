#!/usr/bin/env bash
# Rebuilds assets/vendor/: plotly.js with only the trace types that the figures use. It is a third
# of the full library's size, and starts several times sooner. Needs Node.js.
set -euo pipefail
PLOTLY_VERSION=4.4.0
ESBUILD_VERSION=0.28.2
TRACE_TYPES=(bar heatmap mesh3d scatter3d) # scatter is in the core

output_directory=$(cd "$(dirname "$0")/../assets/vendor" && pwd)
build_directory=$(mktemp -d)
trap 'rm -rf "$build_directory"' EXIT
cd "$build_directory"
npm install --silent --no-audit --no-fund --ignore-scripts --prefix . "plotly.js@$PLOTLY_VERSION" "esbuild@$ESBUILD_VERSION"

{
    echo 'window.Plotly = require("plotly.js/lib/core");'
    printf 'Plotly.register(require("plotly.js/lib/%s"));\n' "${TRACE_TYPES[@]}"
} >entry.js
npx esbuild entry.js --bundle --minify --define:global=window --loader:.css=empty --log-level=error \
    --banner:js="/* plotly.js v$PLOTLY_VERSION (scatter ${TRACE_TYPES[*]}), built by tools/build_plotly.sh. See LICENSES.txt. */" \
    --metafile=inputs.json --outfile="$output_directory/plotly.min.js"

grep -oE 'node_modules/(@[^/"]+/)?[^/"]+' inputs.json | sort -u | while read -r package; do
    printf '%s (%s)\n\n' "${package#node_modules/}" "$(node -p "require('./$package/package.json').license")"
    find "$package" -maxdepth 1 -iname 'licen[cs]e*' -exec cat {} +
    printf '\n\n'
done >"$output_directory/LICENSES.txt"
