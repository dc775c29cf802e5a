// oxlint-disable no-control-regex -- these tests read escape sequences
import { once } from 'node:events';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, isRunning, scratch } from '../support/scratch.js';
import { direct, freePort, register, SERVER, starts } from '../support/set-up.js';

const MCPTETHER = `'${process.execPath}' '${CLI}'`;
const isLinux = process.platform === 'linux';

/** Starts a shell line. With `inTerminal` it has a real terminal, and all that it prints is in `stdout`. */
function shell(box, line, { inTerminal = false, env } = {}) {
  const child = inTerminal
    ? box.start('script', ['-qec', `stty cols 100 rows 30; ${line}`, '/dev/null'], { env: { TERM: 'xterm', ...env } })
    : box.start('sh', ['-c', line], { env });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

/** Node's flag for a script that runs `fault` in the process once the file `now` exists. */
function faulty(box, fault) {
  const now = JSON.stringify(box.path('now'));
  const script = `const timer = setInterval(() => {
    if (!require('fs').existsSync(${now})) return;
    clearInterval(timer);
    ${fault};
  }, 20).unref();`;
  return `exec '${process.execPath}' --require '${box.write('fault.cjs', script)}' '${CLI}'`;
}

describe.runIf(isLinux)('with too little address space for WebAssembly', () => {
  const LIMITED = `ulimit -v 4000000; ${MCPTETHER}`;
  const ONE_LINE = /^mcptether: there is too little address space .*--disable-wasm-trap-handler.*\r?\n$/;

  async function withHttpServer() {
    const box = scratch();
    const port = await freePort();
    box.start(process.execPath, [SERVER], { env: { PORT: String(port) } });
    const url = `http://127.0.0.1:${port}/mcp`;
    await expect.poll(() => fetch(url, { method: 'DELETE' })).toBeDefined();
    register(box, { user: { web: { type: 'http', url } } });
    return box;
  }

  test.each(['check', 'check --json', 'watch'])('%s says so in one line and exits 2', async (command) => {
    const { ended } = shell(await withHttpServer(), `${LIMITED} ${command}`);
    const stdout = expect.not.stringContaining('probe-failed');
    expect(await ended).toEqual({ code: 2, stdout, stderr: expect.stringMatching(ONE_LINE) });
  });

  test('so does the screen', async () => {
    const { ended } = shell(scratch(), LIMITED, { inTerminal: true });
    expect(await ended).toMatchObject({ code: 2, stdout: expect.stringMatching(ONE_LINE) });
  });

  test.runIf(process.allowedNodeEnvironmentFlags.has('--disable-wasm-trap-handler'))('the advice works', async () => {
    const env = { NODE_OPTIONS: '--disable-wasm-trap-handler' };
    const { code, stdout } = await shell(await withHttpServer(), `${LIMITED} check --json`, { env }).ended;
    expect([code, JSON.parse(stdout).servers[0].probe.state]).toEqual([0, 'ok']);
  });
});

test('a server is not blamed when fetch itself reports that WebAssembly failed', async () => {
  const box = scratch();
  register(box, { user: { web: { type: 'http', url: `http://127.0.0.1:${await freePort()}/mcp` } } });
  const preload = box.write(
    'fetch.cjs',
    `globalThis.fetch = async () => {
      throw new TypeError('fetch failed', { cause: new RangeError('WebAssembly.Instance(): Out of memory') });
    };`,
  );
  expect(await box.mcptether(['check'], { env: { NODE_OPTIONS: `--require ${preload}` } })).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/^mcptether: there is too little address space.*\n$/),
  });
});

const FAULTS = [
  ['an uncaught exception', 'throw new TypeError("x is\\nundefined")', 'mcptether: internal error: x is undefined'],
  ['an unhandled rejection', 'Promise.reject("no reason")', 'mcptether: no reason'],
];

describe.each(FAULTS)('%s', (_, fault, line) => {
  test.each(['check', 'watch', 'wrap'])('ends %s with one line and exit 2, and its server too', async (command) => {
    const box = scratch();
    const env = { MARK: box.path('starts') };
    const silent = `require('fs').writeFileSync(process.env.MARK, JSON.stringify({ pid: process.pid })); setInterval(() => {}, 1000)`;
    register(box, { user: { hub: { command: process.execPath, args: [box.write('silent.cjs', silent)], env } } });
    const args = command === 'wrap' ? `wrap --name hub -- '${process.execPath}' silent.cjs` : command;
    const { ended } = shell(box, `${faulty(box, fault)} ${args}`, { env });
    await expect.poll(() => starts(box)).toHaveLength(1);
    box.write('now', '');
    expect(await ended).toMatchObject({ code: 2, stderr: `${line}\n` });
    await expect.poll(() => isRunning(starts(box)[0].pid)).toBe(false);
  });

  test.runIf(isLinux)('is reported after the terminal is restored', async () => {
    const box = scratch();
    register(box, { user: { hub: direct('hub') } });
    const { output, ended } = shell(box, `(${faulty(box, fault)} --no-probe); echo "exit $?"; stty -a`, {
      inTerminal: true,
    });
    await expect.poll(() => output.stdout).toContain('hub');
    box.write('now', '');
    const [, after] = (await ended).stdout.split('\x1b[?1049l');
    expect(after.replace(/\x1b\[[\d;?]*[a-z]/gi, '')).toMatch(new RegExp(`^${line}\r\nexit 2\r\n[^]* icanon `));
  });
});

test.runIf(isLinux)('a full disk under the output is a failure', async () => {
  const { ended } = shell(scratch(), `${MCPTETHER} check --json > /dev/full`);
  expect(await ended).toMatchObject({ code: 2, stderr: expect.stringMatching(/^mcptether: .*ENOSPC.*\n$/) });
});

test.each([
  ['its main file', /^main\.js$/],
  ['every chunk', /^chunks$/],
  ['a chunk that is loaded late', /^chunks\/main\/remote-/],
])('an installation that has lost %s says so in one line', async (_, lost) => {
  const box = scratch();
  register(box, { user: { web: { type: 'http', url: `http://127.0.0.1:${await freePort()}/mcp` } } });
  const dist = box.path('~/dist');
  cpSync(dirname(CLI), dist, { recursive: true });
  const file = readdirSync(dist, { recursive: true }).find((name) => lost.test(name));
  rmSync(join(dist, file), { recursive: true });
  expect(await shell(box, `'${process.execPath}' '${dist}/cli.js' check`).ended).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/^mcptether: its own files cannot be loaded, so install it again: .*\.js.*\n$/),
  });
});
