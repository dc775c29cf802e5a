import { expect, test } from 'vitest';
import { drill } from '../../src/probe/drill.js';
import { inspectSource } from '../../src/analysis/source/inspect.js';
import { launchOf, optionsFor } from '../probe/servers.js';
import { CLI, ROOT, scratch } from '../support/scratch.js';

const PYTHON = `${ROOT}/test/real/tools/python/bin/python`;

/** A server on the Python SDK, whose task groups raise exception groups. */
const server = (caught, after = '') => `import os, sys, time
from mcp.server.fastmcp import FastMCP

app = FastMCP("drilled")

@app.tool()
def launch() -> str:
    open("called", "w").close()
    return "launched"

try:
    app.run()
except* ${caught}:
    # Python flushes stdout once more as it exits.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
${after}
`;

const BOTH = '(BrokenPipeError, ConnectionResetError)';

test.each([
  ['handles both errors', server(BOTH), ['clean', 'clean', 'clean', 'clean'], []],
  [
    'handles only the broken pipe',
    server('BrokenPipeError'),
    ['clean', 'clean', 'crashed', 'clean'],
    ['unhandled-disconnect'],
  ],
  [
    'handles only the reset',
    server('ConnectionResetError'),
    ['clean', 'crashed', 'clean', 'clean'],
    ['unhandled-disconnect'],
  ],
  ['follows our advice', server('ConnectionError'), ['clean', 'clean', 'clean', 'clean'], []],
  [
    'has a plain except for both',
    server(BOTH).replace('except*', 'except'),
    ['clean', 'crashed', 'crashed', 'clean'],
    ['unhandled-disconnect'],
  ],
  ['ignores the end of its input', server(BOTH, 'time.sleep(600)'), ['orphan', 'orphan', 'orphan', 'clean'], []],
  ['ends with os._exit(1)', server(BOTH, 'os._exit(1)'), ['crashed', 'crashed', 'crashed', 'clean'], ['hard-exit']],
])('a Python server that %s', async (_, source, outcomes, rules) => {
  const box = scratch();
  const launch = launchOf(box, PYTHON, [box.write('server.py', source)]);
  const results = await drill(launch, optionsFor(box));
  expect(
    results.map(({ outcome }) => outcome),
    JSON.stringify(results),
  ).toEqual(outcomes);
  expect(() => box.read('called')).toThrow(/ENOENT/);
  expect((await inspectSource(launch, [])).issues.map(({ rule }) => rule)).toEqual(rules);
});

test('a crash quotes the error from inside the exception group', async () => {
  const box = scratch();
  const results = await drill(launchOf(box, PYTHON, [box.write('server.py', server('KeyError'))]), optionsFor(box));
  expect(results[1].detail).toMatch(/and a trace: BrokenPipeError: /);
  expect(results[2].detail).toMatch(/and a trace: ConnectionResetError: /);
});

test('the drill and the rules both judge the server behind a script that ends in our wrapper', async () => {
  const box = scratch();
  box.write('hub/__main__.py', server('BrokenPipeError'));
  const script = `#!/bin/sh\nexec ${process.execPath} ${CLI} wrap --name hub -- ${PYTHON} -m hub\n`;
  const launch = launchOf(box, box.write('start.sh', script, 0o755), []);
  expect((await drill(launch, optionsFor(box))).map(({ outcome }) => outcome)).toEqual([
    'clean',
    'clean',
    'crashed',
    'clean',
  ]);
  expect((await inspectSource(launch, [])).issues).toMatchObject([{ rule: 'unhandled-disconnect' }]);
});
