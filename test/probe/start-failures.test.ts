// Real programs that fail as they start, and what a probe says of each.
import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { listTools } from '../../src/probe/list-tools.js';
import { ROOT, scratch } from '../support/scratch.js';
import { launchOf, optionsFor, scripted } from './servers.js';

const PYTHON = spawnSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).stdout?.trim();

const node =
  (code, name = 's.cjs') =>
  (box) =>
    launchOf(box, process.execPath, [box.write(name, code)]);
const python =
  (code, name = 's.py') =>
  (box) =>
    launchOf(box, PYTHON, [box.write(name, code)]);
const script = (text) => (box) => launchOf(box, box.write('s.sh', text, 0o755));
const command =
  (word, ...args) =>
  (box) =>
    launchOf(box, word, args);

async function failureOf(launchIn, more) {
  const box = scratch();
  const { diagnosis, message } = await listTools(launchIn(box), optionsFor(box, more));
  return { ...diagnosis, message };
}

async function expectNamed(_, launchIn, cause, message, remedy) {
  expect(await failureOf(launchIn)).toMatchObject({
    cause,
    message: expect.stringMatching(message),
    remedy: expect.stringMatching(remedy),
  });
}

/** Node's text for an add-on of another version, which only a compiler could make it print. */
const OTHER_NODE = `The module '/app/node_modules/better-sqlite3/build/Release/better_sqlite3.node'
was compiled against a different Node.js version using
NODE_MODULE_VERSION 127. This version of Node.js requires
NODE_MODULE_VERSION 115. Please try re-compiling or re-installing
the module (for instance, using \`npm rebuild\` or \`npm install\`).`;

test.each([
  ['a CRLF #! line', script('#!/bin/sh\r\nexit 0\r\n'), 'missing-command', /CRLF/, /s\.sh has Windows/],
  ['a CRLF #! line with env', script('#!/usr/bin/env node\r\n'), 'missing-command', /node/, /s\.sh has Windows/],
  [
    'a CRLF script given to sh',
    (box) => launchOf(box, 'sh', [box.write('s.sh', 'true\r\n')]),
    'missing-command',
    /true\\r/,
    /CRLF/,
  ],
  [
    'an interpreter that is gone',
    script('#!/gone/bin/python\n'),
    'missing-command',
    /interpreter/,
    /\/gone\/bin\/python/,
  ],
  ['spaces round the command', command(' node '), 'missing-command', /spaces/, /write "node"/],
  ['a folder as the command', (box) => launchOf(box, box.project), 'missing-command', /folder/, /Name the program/],
  [
    'an add-on for another Node',
    node(`throw new Error(${JSON.stringify(OTHER_NODE)})`),
    'wrong-runtime',
    /better_sqlite3.node .* 127, .* 115/,
    /npm rebuild/,
  ],
  ['a syntax error in CommonJS', node('\nconst port = ;'), 'syntax-error', /s\.cjs:2: SyntaxError/, /s\.cjs:2/],
  [
    'a syntax error in a module',
    node('\n\nlet let = 1', 's.mjs'),
    'syntax-error',
    /: \/.*s\.mjs:3: SyntaxError/,
    /s\.mjs:3/,
  ],
  ['an import in CommonJS', node("import 'fs'"), 'syntax-error', /s\.cjs:1/, /"type": "module"/],
  [
    'a syntax error in TypeScript',
    node(
      `require('${ROOT}/node_modules/esbuild').transformSync('\\nlet a: = 1', { loader: 'ts', sourcefile: 'hub.ts' })`,
    ),
    'syntax-error',
    /hub\.ts:2:7/,
    /hub\.ts:2\b/,
  ],
  ['a syntax error in a shell script', script('#!/bin/sh\nfi\n'), 'syntax-error', /fi/, /s\.sh:2/],
  ['bad JSON, which is not source', node("JSON.parse('{a')"), 'crashed', /SyntaxError/, /Fix the error/],
  ['an export that is not there', node("import { gone } from 'fs'", 's.mjs'), 'missing-module', /gone/, /pin fs/],
  ['a variable that is not set', script('#!/bin/sh\n: "${HUB_KEY:?}"\n'), 'missing-variable', /HUB_KEY/, /Set HUB_KEY/],
  ['a constant that is not defined', node('HUB_KEY'), 'crashed', /HUB_KEY is not defined/, /Fix the error/],
  [
    'a file that is not there',
    node("require('fs').readFileSync('hub.json')"),
    'crashed',
    /ENOENT/,
    /^hub\.json is not/,
  ],
  ['a flag that it does not know', node("require('util').parseArgs({ args: ['--x'] })"), 'crashed', /--x/, /"args"/],
  [
    'a virtualenv that is not there',
    script('#!/bin/bash\nsource .venv/bin/activate\nexec hub-server\n'),
    'missing-command',
    /activate[^]*hub-server/,
    /needs \.venv\/bin\/activate/,
  ],
  [
    'a segfault after a 401',
    node("console.error('HTTP 401'); process.kill(process.pid, 'SIGSEGV')"),
    'crashed',
    /SIGSEGV/,
    /native code/,
  ],
  [
    'a reason on stdout',
    node("console.log('Usage: hub DIR'); console.error('hub 1.2'); process.exitCode = 2"),
    'crashed',
    /hub 1\.2.*Usage: hub DIR/,
    /unknown/,
  ],
  [
    'one line before code 1',
    node("console.error('vault is sealed'); process.exit(1)"),
    'crashed',
    /vault is sealed/,
    /unknown/,
  ],
  ['one line before code 0', node("console.error('INFO nothing to do')"), 'exited', /nothing to do/, /foreground/],
  [
    'one line before a kill',
    node("console.error('ready'); process.kill(process.pid, 'SIGKILL')"),
    'killed',
    /ready/,
    /outside/,
  ],
  [
    'an error of several lines',
    node("throw new Error('bad config:\\n  region is empty')"),
    'crashed',
    /bad config:\nregion is empty$/,
    /Fix/,
  ],
])('%s', expectNamed);

describe.skipIf(!PYTHON)('Python', () => {
  test.each([
    ['a syntax error', python('\ndef f(:\n'), 'syntax-error', /s\.py:2: SyntaxError/, /s\.py:2/],
    ['bad indentation', python('if 1:\npass\n'), 'syntax-error', /s\.py:2: IndentationError/, /s\.py:2/],
    [
      'a variable that is not set',
      python("import os\nos.environ['HUB_KEY']"),
      'missing-variable',
      /HUB_KEY/,
      /Set HUB_KEY/,
    ],
    ['a relative import', python('from . import tools'), 'missing-module', /relative/, /python -m/],
    ['a file that hides a package', python('import hub.server', 'hub.py'), 'missing-module', /hub/, /hub\.py hides/],
    [
      'an exception of its own, after another error',
      python(
        "import sys\nclass Halt(Exception): pass\nprint('Error: ECONNREFUSED', file=sys.stderr)\nraise Halt('not migrated')",
      ),
      'crashed',
      /handshake: (__main__\.)?Halt: not migrated$/,
      /Fix the error/,
    ],
  ])('%s', expectNamed);
});

test('the last lines are not quoted from inside a private key', async () => {
  const key = ['-----BEGIN PRIVATE KEY-----', ...Array(5).fill('PLANTED0'.repeat(8)), '-----END PRIVATE KEY-----'];
  const { message } = await failureOf(node(`console.error(${JSON.stringify(key.join('\n'))}); process.exit(1)`));
  expect(message).toMatch(/END PRIVATE KEY/);
  expect(message).not.toContain('PLANTED0');
});

describe('a server that runs and never answers', () => {
  const SOON = { timeoutMs: 2500 };

  test.each([
    ['writes', "'initialize'"],
    ['reads and writes', '/Content-Length/'],
  ])('%s Content-Length frames', async (_, trigger) => {
    const code = `process.stdin.on('data', (text) => String(text).match(${trigger}) && process.stdout.write('Content-Length: 2\\r\\n\\r\\n{}'))`;
    expect(await failureOf(node(code), SOON)).toMatchObject({
      summary: 'Content-Length framing',
      remedy: expect.stringContaining('one JSON message a line'),
    });
  });

  const listening = (handler) => (box) =>
    scripted(
      box,
      `const { initialize } = answers; answers.initialize = never; require('http').createServer(${handler}).listen(0, '127.0.0.1');`,
    );

  test('serves MCP over HTTP', async () => {
    const handler = `async (request, response) => {
      if (request.url !== '/mcp' || request.method !== 'POST') return response.writeHead(404).end();
      const { id } = await require('stream/consumers').json(request);
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, result: initialize() }));
    }`;
    expect(await failureOf(listening(handler), SOON)).toMatchObject({
      cause: 'wrong-transport',
      message: expect.stringMatching(/over HTTP at http:\/\/127\.0\.0\.1:\d+\/mcp/),
    });
  });

  test('has a port for something else', async () => {
    expect(await failureOf(listening("(_, response) => response.end('metrics')"), SOON)).toMatchObject({
      cause: 'startup-timeout',
      message: expect.stringMatching(/listens on 127\.0\.0\.1:\d+/),
    });
  });

  test('has said what it waits for', async () => {
    const { message } = await failureOf(
      (box) => scripted(box, "answers.initialize = never; console.error('INFO indexing');"),
      SOON,
    );
    expect(message).toMatch(/^timed out .*: INFO indexing$/);
  });
});
