#!/usr/bin/env bash
# The pinned clients, the Python SDK and the workflow linter that `npm run test:real` drives. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/../test/real/tools"

# Each client is pinned and brings its own binary. A lock file would also have to resolve every other platform's.
npm install --no-package-lock
if [ ! -x python/bin/python ]; then
  micromamba create --yes --quiet --prefix "$PWD/python" --override-channels --channel conda-forge python=3.12 mcp=1.28.1
fi
if [ ! -x python/bin/actionlint ]; then
  micromamba install --yes --quiet --freeze-installed --prefix "$PWD/python" --override-channels --channel conda-forge actionlint=1.7.12
fi
