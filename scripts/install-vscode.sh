#!/usr/bin/env bash
# The code-server and the browser driver that `npm run test:vscode` uses. Needs micromamba. Chromium must be on the PATH.
# They go in test/real/vscode/tools, or in $VSCODE_TOOLS.
set -euo pipefail
tools=${VSCODE_TOOLS:-$(dirname "$0")/../test/real/vscode/tools}
mkdir -p "$tools"
cd "$tools"

# code-server asks for this one version of Node.
if [ ! -x node/bin/node ]; then
  micromamba create --yes --quiet --prefix "$PWD/node" --override-channels --channel conda-forge nodejs=24
fi
export PATH="$PWD/node/bin:$PATH"

# Install scripts would compile native modules for the terminal, logins and the like, which MCP does not need.
npm install --prefix . --ignore-scripts --save-exact code-server@4.139.1 playwright-core@1.66.1
cd node_modules/code-server/lib/vscode
npm install --ignore-scripts --omit=dev
