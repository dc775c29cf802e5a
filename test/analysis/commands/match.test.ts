import { expect, test } from 'vitest';
import { Files } from '../../../src/files/files.js';
import { MATCH, matcherFor } from '../../../src/analysis/commands/match.js';
import { supervisorOf } from '../../../src/analysis/commands/restart-loop.js';
import { scratch } from '../../support/scratch.js';

const launchOf = (box, [command, ...args]) => ({
  transport: 'stdio',
  command,
  args,
  env: {},
  inherited: box.env,
  cwd: box.project,
});

const FRAMEWORK = '/opt/homebrew/Frameworks/Python.framework/Versions/3.12/Resources/Python.app/Contents/MacOS/Python';

test.each([
  ['npx -y @scope/server-x /data', 'npm exec @scope/server-x /data', 'exact'],
  ['npx -y @scope/server-x /data', 'node /usr/bin/npx -y @scope/server-x /data', 'exact'],
  ['npx -y @scope/server-x@1.2 /data', 'node /h/.npm/_npx/1a/node_modules/.bin/mcp-server-x /data', 'likely'],
  ['npx -y @scope/server-x /data', 'npm exec @scope/server-x /other', 'none'],
  ['npx -y db postgres://u:p@h/d', 'npm exec db postgres://u:***@h/d', 'likely'],
  ['uvx mcp-server-git', '/h/.local/bin/uv tool uvx mcp-server-git', 'exact'],
  ['python3 -m hub', '/h/.pyenv/versions/3.12/bin/python3.12 -m hub', 'sameArguments'],
  ['python3 -m server', '/h/.pyenv/versions/3.12/bin/python3.12 -m server', 'sameArguments'],
  ['python3 -m server', `${FRAMEWORK} -m server`, 'exact'],
  ['/h/.venv/bin/python -m server', `${FRAMEWORK} -m server`, 'exact'],
  ['nice python3 -m server', `${FRAMEWORK} -m server`, 'sameArguments'],
  ['/h/.venv/bin/hub serve', `${FRAMEWORK} /h/.venv/bin/hub serve`, 'exact'],
  ['python3 -m server', `${FRAMEWORK} -m other`, 'none'],
  ['./serve.py', '/usr/bin/python3 ./serve.py', 'exact'],
  ['env A=b node a.js', 'node a.js', 'exact'],
  ['nice -n 5 node a.js', 'node a.js', 'sameArguments'],
  ['docker run -i --rm hub', 'docker run -i --rm hub', 'exact'],
  ['node a.js', 'node ba.js', 'none'],
  ['node a.js', 'bash -c source snapshot && node a.js', 'none'],
  ['node a.js', 'vim a.js', 'none'],
  ['node a.js', 'node /x/mcptether/cli.js wrap --name a -- node a.js', 'none'],
])('the entry "%s" and the process "%s"', (entry, line, fit) => {
  expect(matcherFor(launchOf(scratch(), entry.split(' ')), new Files())({ argv: line.split(' ') })).toBe(MATCH[fit]);
});

test.each([
  ['exec node "/a/index.js" --stdio', 'sameArguments'],
  ['exec node /b/index.js --stdio', 'likely'],
  ['exec node /a/other.js --stdio', 'none'],
])('a script that ends in %s, and the process of /a/index.js', (last, fit) => {
  const box = scratch();
  const launch = launchOf(box, [box.write('run.sh', `#!/bin/sh\n${last}\n`, 0o755)]);
  expect(matcherFor(launch, new Files())({ argv: ['node', '/a/index.js', '--stdio'] })).toBe(MATCH[fit]);
});

test.each([
  ['while true; do node a.js; sleep 1; done', 'shell-loop'],
  ['until python a.py\ndo\n  echo again >&2\ndone', 'shell-loop'],
  ['n=0; while [ $n -lt 5 ]; do node a.js; n=$((n+1)); done', 'shell-loop'],
  ['while [ $# -gt 0 ]; do shift; done; node a.js', 'none'],
  ['while read -r line; do export "$line"; done < .env; exec node a.js', 'none'],
  ['until pg_isready; do sleep 1; done\nexec node a.js', 'none'],
  ['# while true; do x; done\nnode a.js', 'none'],
  ['for i in 1 2 3; do node a.js; done; echo gave up >&2; exit 1', 'shell-loop'],
  ['keep() {\n  for ((;;)); do "$PY" a.py || sleep 1; done\n}\nkeep "$@"', 'shell-loop'],
  ['while [ -h "$SOURCE" ]; do SOURCE=$(readlink "$SOURCE"); done\n"$DIR/server"', 'none'],
  ['until ready; do sleep 1; done\nFOO=1 /usr/bin/node a.js', 'none'],
  ['n=0; while [ $n -lt 3 ]; do check; n=$((n+1)); done; if true; then exec "$BIN"; fi', 'none'],
  ['node a.js & pid=$!; while kill -0 $pid; do sleep 1; done', 'none'],
  ['while true; do read -r line || exit; jq . <<< "$line"; done', 'none'],
  ['for ((i = 0; i < 3; i++)); do node a.js; done', 'shell-loop'],
  ['for i in $(seq 5); do node a.js --url http://hub/#top; done', 'shell-loop'],
  ['while true; do node a.js ${FLAGS:--a -b}; done', 'shell-loop'],
  ['while true; do node a.js; done; echo "gave up; see the log"', 'shell-loop'],
  ['echo "usage: x; while true; do node a.js; done"', 'none'],
  ['exec mcptether wrap --name a -- node a.js', 'mcptether'],
])('the script %j is %s, inline or in a file', (script, supervisor) => {
  const box = scratch();
  const file = box.write('run.sh', `#!/usr/bin/env bash\n${script}\n`, 0o755);
  for (const words of [['sh', '-c', script], [file], ['bash', 'run.sh'], ['bash', '-lc', './run.sh']]) {
    expect(supervisorOf(launchOf(box, words), new Files())).toBe(supervisor);
  }
});
