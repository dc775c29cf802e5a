import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { listTools } from '../../src/probe/list-tools.js';
import { launchOf, listen, optionsFor } from '../probe/servers.js';
import { ROOT, scratch } from '../support/scratch.js';

const PYTHON = `${ROOT}/test/real/tools/python/bin/python`;

async function diagnosisOf(args) {
  const box = scratch();
  return (await listTools(launchOf(box, PYTHON, args), optionsFor(box))).diagnosis;
}

test.each([
  [['-c', 'import left_pad'], 'missing-module', 'Install left_pad '],
  [['-m', 'left_pad'], 'missing-module', 'Install left_pad '],
  [['gone.py'], 'missing-module', 'gone.py does not exist'],
  [['-c', 'from pydantic import Gone'], 'missing-module', 'pin pydantic'],
  [['-c', 'bytearray(2 ** 60)'], 'out-of-memory', 'memory limit'],
  [
    [
      '-c',
      'import sqlite3\nboth = [sqlite3.connect("db", timeout=0) for _ in "ab"]\nfor db in both: db.execute("begin exclusive")',
    ],
    'port-or-lock',
    'Another instance',
  ],
  [
    ['-c', 'import traceback\ntry: import ujson9\nexcept ImportError: traceback.print_exc()\n{}["key"]'],
    'crashed',
    'stderr',
  ],
])('python %j', async (args, cause, remedy) => {
  expect(await diagnosisOf(args)).toMatchObject({ cause, remedy: expect.stringContaining(remedy) });
});

test('a Python SDK server whose port is held', async () => {
  const port = await listen(createServer());
  const code = `from mcp.server.fastmcp import FastMCP\nFastMCP("s", host="127.0.0.1", port=${port}).run("streamable-http")`;
  expect(await diagnosisOf(['-c', code])).toMatchObject({
    cause: 'port-or-lock',
    remedy: expect.stringContaining(`Port ${port} `),
  });
});
