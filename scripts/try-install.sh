#!/usr/bin/env bash
# Installs the last commit in each way that the README gives, outside the checkout, and runs `check` and `wrap` from it.
# Installing needs the registry, so this is no test. Any arguments are a sandbox command for the runs.
# NODES names more Node programs to install the tarball with and run it on: NODES="/opt/22/bin/node /opt/24/bin/node".
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
sandbox=("$@")
if [ $# -gt 0 ]; then sandbox[0]=$(realpath "$1"); fi
source="git+file://$root"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir home project
cat >project/.mcp.json <<JSON
{ "mcpServers": { "hub": { "command": "node", "args": ["$root/test/support/mcp-server.mjs"] } } }
JSON
hello='{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{}}}'

# try LABEL COMMAND...
try() {
  local run=("${sandbox[@]}" env HOME="$work/home" "${@:2}")
  "${run[@]}" check --project project --trust-project | grep 'lists 3 tools' >/dev/null
  { echo "$hello"; sleep 5; } | "${run[@]}" wrap --name hub -- node "$root/test/support/mcp-server.mjs" | grep serverInfo >/dev/null
  echo "install ok: $1"
}

tarball=$work/$(npm pack --silent "$source" | tail -n 1)
tar -tzf "$tarball" | grep THIRD-PARTY-LICENSES >/dev/null
for node in "$(command -v node)" ${NODES:-}; do
  (
    PATH=$(dirname "$node"):$PATH
    prefix=$work/global-$(node --version)
    npm install --global --ignore-scripts --engine-strict --prefix "$prefix" "$tarball" >/dev/null
    try "tarball on Node $(node --version)" "$prefix/bin/mcptether"
  )
done

mkdir local
(cd local && echo '{}' >package.json && npm install --silent "$source")
try 'npm install git+file://' local/node_modules/.bin/mcptether

# npx fetches first, outside the sandbox; what it installed then runs inside. Its cache goes with the scratch folder.
installed=$(npx --yes --cache "$work/cache" --package "$source" -c 'command -v mcptether')
try 'npx git+file://' "$installed"
