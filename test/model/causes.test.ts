import { once } from 'node:events';
import { createServer as createTlsServer } from 'node:https';
import { createServer } from 'node:net';
import { json, text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/model/causes/diagnose.js';
import { listTools } from '../../src/probe/list-tools.js';
import { selfSigned } from '../probe/self-signed.js';
import { launchOf, listen, optionsFor, scripted, serve } from '../probe/servers.js';
import { scratch } from '../support/scratch.js';

async function failureOf(launch, box = scratch(), more = {}) {
  const listing = await listTools(launch, optionsFor(box, more));
  expect(listing.kind).toBe('failed');
  return { ...listing.diagnosis, message: listing.message };
}

function failureIn(code, more) {
  const box = scratch();
  return failureOf(scripted(box, code), box, more);
}

const remote = (url) => ({ transport: 'http', url, headers: {} });

describe('a real process', () => {
  test('writes to a closed pipe', async () => {
    const child = scratch().start(process.execPath, ['-e', "setInterval(() => process.stdout.write('x'), 5)"]);
    child.stdout.destroy();
    const [stderr, [code, signal]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
    expect(diagnose({ phase: 'running', code, signal, stderr })).toMatchObject({
      cause: 'broken-pipe',
      evidence: 'Error: write EPIPE',
    });
  });

  test('has its connection reset', async () => {
    const port = await listen(createServer((socket) => socket.once('data', () => socket.resetAndDestroy())));
    const failure = await failureIn(
      `answers.initialize = never; require('net').connect(${port}, '127.0.0.1').write('x');`,
    );
    expect(failure).toMatchObject({ cause: 'connection-reset', evidence: 'Error: read ECONNRESET' });
  });

  test('runs out of heap', async () => {
    const box = scratch();
    const hog =
      'ulimit -c 0; exec "$0" --max-old-space-size=16 -e "for (const all = []; ; ) all.push(Array(1e5).fill(1))"';
    const failure = await failureOf(launchOf(box, 'sh', ['-c', hog, process.execPath]), box);
    expect(failure).toMatchObject({ cause: 'out-of-memory', remedy: expect.stringContaining('--max-old-space-size') });
  });

  test('is killed, after an error that it had survived', async () => {
    const failure = await failureIn("console.error('Error: read ECONNRESET'); process.kill(process.pid, 'SIGKILL');");
    expect(failure).toMatchObject({ cause: 'killed', summary: 'killed by SIGKILL' });
  });

  test('is killed behind a shell', async () => {
    const box = scratch();
    const failure = await failureOf(launchOf(box, 'sh', ['-c', 'sh -c "kill -TERM \\$\\$"; exit $?']), box);
    expect(failure.summary).toBe('killed by SIGTERM');
  });

  test.each([
    ['no-such-server', []],
    ['sh', ['-c', 'no-such-server --stdio']],
    ['env', ['no-such-server']],
  ])('%s %j finds no command', async (command, args) => {
    const box = scratch();
    const failure = await failureOf(launchOf(box, command, args), box);
    expect(failure).toMatchObject({
      cause: 'missing-command',
      remedy: expect.stringContaining('Install no-such-server,'),
    });
  });

  test('lacks a module', async () => {
    expect(await failureIn("require('left-pad-9');")).toMatchObject({
      cause: 'missing-module',
      message: "exited with code 1 before the handshake: Error: Cannot find module 'left-pad-9'",
      remedy: expect.stringContaining('Install left-pad-9 '),
    });
  });

  test.each([
    ['index.cjs', "require('half-installed');"],
    ['index.mjs', "import 'half-installed';"],
  ])('starts %s from a half-written npx cache', async (name, code) => {
    const box = scratch();
    const file = box.write(`~/.npm/_npx/9f3a01bc/node_modules/server/${name}`, code);
    expect(await failureOf(launchOf(box, process.execPath, [file]), box)).toMatchObject({
      cause: 'corrupt-npx-cache',
      remedy: expect.stringContaining(`Remove ${box.home}/.npm/_npx/9f3a01bc, `),
    });
  });

  test('wants a port that is held', async () => {
    const port = await listen(createServer());
    const failure = await failureIn(
      `answers.initialize = never; require('net').createServer().listen(${port}, '127.0.0.1');`,
    );
    expect(failure).toMatchObject({ cause: 'port-or-lock', remedy: expect.stringContaining(`Port ${port} `) });
  });

  test('wants a lock that is held', async () => {
    const failure = await failureIn("fs.openSync('data.lock', 'wx'); fs.openSync('data.lock', 'wx');");
    expect(failure.cause).toBe('port-or-lock');
  });

  test('prints text that sticks to its reply', async () => {
    const failure = await failureIn("process.stdout.write('Loading...');");
    expect(failure).toMatchObject({ cause: 'stdout-noise', message: expect.stringContaining('Loading...{') });
  });

  test('never answers', async () => {
    const failure = await failureIn('answers.initialize = never;', { timeoutMs: 300 });
    expect(failure).toMatchObject({ cause: 'startup-timeout', message: 'timed out after 300 ms before the handshake' });
  });

  test('is refused its token', async () => {
    const { url } = await serve((_, response) => response.writeHead(401).end());
    const failure = await failureIn(
      `answers.initialize = never; fetch('${url}').then(({ status }) => { throw new Error('HTTP ' + status); });`,
    );
    expect(failure.cause).toBe('token-rejected');
  });
});

describe('a loopback server', () => {
  test('forgets its session', async () => {
    const launch = await serve(async (request, response) => {
      if (request.headers['mcp-session-id']) return response.writeHead(404).end();
      const result = { protocolVersion: '2025-11-25', capabilities: { tools: {} } };
      const body = JSON.stringify({ jsonrpc: '2.0', id: (await json(request)).id, result });
      response.writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': 'one' }).end(body);
    });
    expect(await failureOf(launch)).toMatchObject({ cause: 'session-expired', message: 'HTTP 404: session not found' });
  });

  test.each(['http', 'sse'])('has stopped (%s)', async (transport) => {
    const server = createServer();
    const port = await listen(server);
    await once(server.close(), 'close');
    expect(await failureOf({ ...remote(`http://127.0.0.1:${port}/`), transport })).toMatchObject({
      cause: 'connection-refused',
      remedy: expect.stringContaining(`127.0.0.1:${port}`),
    });
  });

  test('resets the connection', async () => {
    const launch = await serve((request) => request.socket.resetAndDestroy());
    const { cause, remedy } = await failureOf(launch);
    expect([cause, remedy]).toEqual(['connection-reset', expect.stringContaining('a proxy in front of it')]);
    expect(remedy).not.toContain('BrokenPipeError');
  });

  test('has a self-signed certificate', async () => {
    const port = await listen(createTlsServer(selfSigned()));
    expect(await failureOf(remote(`https://127.0.0.1:${port}/`))).toMatchObject({
      cause: 'tls',
      remedy: expect.stringContaining('NODE_EXTRA_CA_CERTS'),
    });
  });

  test('does not speak TLS', async () => {
    const { url } = await serve(() => {});
    expect(await failureOf(remote(url.replace('http', 'https')))).toMatchObject({
      cause: 'tls',
      remedy: expect.stringContaining('http://'),
    });
  });
});

const traceback = (source, error) =>
  `Traceback (most recent call last):\n  File "s.py", line 3, in run\n    ${source}\n${error}\n`;

test.each([
  ['a source line in a traceback', 1, traceback('raise_unless(BrokenPipeError)', 'KeyError: 3'), 'crashed'],
  [
    'an earlier traceback',
    1,
    traceback('a()', 'ConnectionResetError: gone') + traceback('b()', 'KeyError: 3'),
    'crashed',
  ],
  [
    'an earlier Python traceback before a plain fatal line',
    1,
    `${traceback('a()', 'ConnectionResetError: gone')}INFO serving\nfatal: bad config\n`,
    'crashed',
  ],
  [
    'the first of a chain',
    1,
    `${traceback('a()', 'BrokenPipeError: x')}\nDuring handling of the above exception, another exception occurred:\n\n${traceback('b()', 'RuntimeError: y')}`,
    'broken-pipe',
  ],
  ['an error that was retried', 1, 'connect ECONNREFUSED 127.0.0.1:5432, retrying\nready\n', 'crashed'],
  [
    'an earlier error',
    1,
    'Error: connect ECONNREFUSED\n    at a (s.js:1:1)\nTypeError: b is not a function\n    at b (s.js:2:1)\n',
    'crashed',
  ],
  [
    'a warning about an optional module',
    1,
    "[12:00:01] WARNING No module named 'ujson'\nAPI_KEY is required\n",
    'missing-variable',
  ],
  [
    'logging while shutting down',
    1,
    "ERROR: [Errno 98] error while attempting to bind on address ('0.0.0.0', 8000): address already in use\nINFO: Waiting\nINFO: Done\n",
    'port-or-lock',
  ],
  ['an old error before a clean exit', 0, 'Error: write EPIPE\nshutting down\n', 'exited'],
  ['the last words of a clean exit', 0, 'ready\nanother instance is already running\n', 'port-or-lock'],
  ['colour', 1, "\x1b[31mModuleNotFoundError\x1b[0m: No module named \x1b[1m'mcp'\x1b[0m\n", 'missing-module'],
  [
    'an interrupted install',
    217,
    "npm error code ENOTEMPTY\nnpm error ENOTEMPTY: directory not empty, rename '/h/.npm/_npx/ab12/node_modules/a'\nnpm error A complete log is in x\n",
    'corrupt-npx-cache',
  ],
  [
    'a crash of a package that merely lives in the npx cache',
    1,
    'TypeError: x\n    at a (/h/.npm/_npx/ab12/node_modules/a/i.js:1:1)\n',
    'crashed',
  ],
  ['a missing data file', 1, "Error: ENOENT: no such file or directory, open 'data.json'\n", 'crashed'],
])('stderr with %s', (_, code, stderr, cause) => {
  expect(diagnose({ phase: 'running', code, stderr }).cause).toBe(cause);
});

test.each([
  ['start', "Connection failed (ENOENT): ENOENT: no such file or directory, posix_spawn 'uvx'", 'missing-command'],
  ['start', 'Server rejected the configured Authorization header (HTTP 401).', 'token-rejected'],
  ['start', 'MCP server "s" connection timed out after 8000ms', 'startup-timeout'],
  ['running', 'MCP error -32001: Request timed out', 'hung'],
  ['running', 'Ignoring non-JSON line on stdout: JSON Parse error', 'stdout-noise'],
  ['running', 'MCP session expired (server no longer recognizes session ID)', 'session-expired'],
  ['running', 'Connection refused - server may be down', 'connection-refused'],
  ['running', 'MCP error -32000: Connection closed', 'unknown'],
])("a client's log line at %s: %s", (phase, error, cause) => {
  expect(diagnose({ phase, error }).cause).toBe(cause);
});

test('a hostile line of stderr cannot stall the diagnosis', () => {
  const stderr = ['1 '.repeat(50_000), '[a] '.repeat(50_000), 'spawn '.repeat(50_000), 'a.'.repeat(200_000)].join('\n');
  expect(diagnose({ phase: 'running', code: 1, stderr }).cause).toBe('crashed');
});

test.each([
  ['long before the exit', [15_000], 'Error: connect ECONNREFUSED\n', 'crashed', /15 s earlier\) Error/],
  ['before a slow shutdown', [3000, 0], 'Error: connect ECONNREFUSED\nINFO done\n', 'connection-refused', /^Error/],
  [
    'before a later complaint',
    [3000, 0],
    'Error: connect ECONNREFUSED\nRSS over limit\n',
    'crashed',
    /^RSS over limit$/,
  ],
])('an error that was written %s', (_, ages, stderr, cause, evidence) => {
  const stderrTimes = ages.map((ageMs) => ({ ageMs, survived: false }));
  expect(diagnose({ phase: 'running', code: 1, stderr, stderrTimes })).toMatchObject({
    cause,
    evidence: expect.stringMatching(evidence),
  });
});

test('the line of source under a Python warning is not quoted as what the server said', () => {
  const stderr = '/lib/sources.py:51: UserWarning: incomplete\n  warnings.warn(\ndatabase is gone\n';
  expect(diagnose({ phase: 'start', code: 1, stderr }).evidence).toBe(
    '/lib/sources.py:51: UserWarning: incomplete\ndatabase is gone',
  );
});
