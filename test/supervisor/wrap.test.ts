import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Wrappers } from '../../src/supervisor/reader/wrappers.js';
import { CLI, isRunning, ROOT, scratch } from '../support/scratch.js';
import {
  connectWrapped,
  FAKE,
  gone,
  journalEvents,
  journalText,
  noted,
  serverLog,
  startWrapped,
  WRAPPERS,
  wrapLine,
} from './support/client.js';

describe('transparency', () => {
  test("the server has the client's environment, directory, umask and stderr", async () => {
    const box = scratch();
    const client = await connectWrapped(box, { env: { ODD: 'a b\n' } });
    expect(JSON.parse(await client.call('surroundings'))).toEqual({
      env: expect.objectContaining({ ...box.env, ODD: 'a b\n' }),
      cwd: box.project,
      umask: process.umask(),
    });
    await client.call('print', { stderr: '\x1b[1mas it is\r', times: 200_000 });
    await expect.poll(() => client.stderr === '\x1b[1mas it is\r'.repeat(200_000)).toBe(true);
  });

  // macOS can open those on a socket, so it gets no pipes. Linux cannot, even while it plays macOS.
  test.skipIf(process.env.PLAYS_MACOS)(
    'under a client that uses pipes, the server can open /dev/stdin, /dev/stdout and /dev/stderr',
    async () => {
      const box = scratch();
      const server = ['sh', '-c', 'echo hello >/dev/stderr; head -n 1 /dev/stdin >/dev/stdout; cat'];
      const message = '{"jsonrpc":"2.0","method":"notifications/odd"}';
      const script = `(echo '${message}'; until [ -s out ]; do sleep 0.05; done) | "$@" 2>err | cat >out`;
      await text(box.start('sh', ['-c', script, 'sh', process.execPath, ...wrapLine([], server)]).stdout);
      expect([box.read('out'), box.read('err')]).toEqual([`${message}\n`, 'hello\n']);
    },
  );

  test('a client that does not read holds the server back, and loses nothing', async () => {
    const box = scratch();
    const client = await connectWrapped(box);
    client.child.stdout.pause();
    const flooded = client.call('flood', { lines: 3000 });
    await expect.poll(() => box.read('server.log')).toMatch(/stalled \d{1,3}\n/);
    client.child.stdout.resume();
    expect(await flooded).toBe('flooded');
    expect(client.received.filter(({ method }) => method)).toHaveLength(3000);
  });

  test('a server that does not read holds the client back', async () => {
    const box = scratch();
    const client = await connectWrapped(box);
    const blocked = client.call('block', { file: 'go' });
    for (let sent = 0; sent < 300; sent++) client.send({ method: 'odd', params: { bulk: 'x'.repeat(100_000) } });
    const last = client.call('echo', { text: 'through' });
    // Nothing happens while it is held, so there is no event to wait for. A slow machine only makes this pass.
    await new Promise((resolve) => setTimeout(resolve, 400));
    expect(client.child.stdin.writableLength).toBeGreaterThan(25_000_000);
    box.write('go', '');
    await blocked;
    expect(await last).toBe('through');
  });

  test('a client that never reads stderr stalls nothing', async () => {
    const client = await connectWrapped(scratch());
    client.child.stderr.pause();
    expect(await client.call('print', { stderr: `${'x'.repeat(9999)}\n`, times: 500 })).toBe('printed');
    client.child.stderr.destroy();
    expect(await client.call('print', { stderr: 'more\n' })).toBe('printed');
  });

  test('wrap loads nothing but its own small code', () => {
    const loaded = new Set([join(dirname(CLI), 'wrap-main.js')]);
    for (const file of loaded) {
      for (const [, path] of readFileSync(file, 'utf8').matchAll(/(?:from|import)"(\.[^"]+)"/g))
        loaded.add(join(dirname(file), path));
    }
    const code = [...loaded].map((file) => readFileSync(file, 'utf8')).join('');
    expect(code).not.toMatch(/node:crypto|node:https?"/);
    expect(code).toContain('mcptether-watchdog');
    expect(code).not.toMatch(/ZodError|react\.|yoga|McpError|commander\./);
    expect(code.length).toBeLessThan(165_000);
  });
});

describe('recovery', () => {
  test.each([[[]], [['--stateless']]])('a session outlives a kill and a crash during a call: %j', async (server) => {
    const box = scratch();
    const client = await connectWrapped(box, { server });
    const first = await client.serverPid();
    process.kill(first, 'SIGKILL');
    await expect.poll(() => serverLog(box).at(-1).pid).not.toBe(first);
    expect(await client.serverPid()).not.toBe(first);
    const stderr = 'ConnectionResetError: [Errno 104] Connection reset by peer\n';
    expect(await client.call('crash', { stderr })).toMatch(/connection reset \(exit code 1\).*unknown/);
    await client.serverPid();
    expect(journalEvents(box).map(({ kind, cause }) => cause ?? kind)).toEqual([
      'started',
      'killed',
      'restarted',
      'connection-reset',
      'restarted',
    ]);
  });

  test('a server that closes its stdout and lives on is replaced', async () => {
    const client = await connectWrapped(scratch());
    const first = await client.serverPid();
    expect(await client.call('closeStdout')).toMatch(/closed its stdout/);
    expect([isRunning(first), await client.serverPid()]).toEqual([false, expect.any(Number)]);
  });

  test("a dead server's children go too, and do not hold up the restart", async () => {
    const client = await connectWrapped(scratch());
    const child = Number(await client.call('child', { detached: false }));
    await client.call('crash');
    await client.serverPid();
    await gone(child);
  });

  test.each([
    ['is missing', () => 'no-such-command', /could not start.*spawn no-such-command ENOENT.*absolute path/],
    ['is not executable', (box) => box.write('plain', ''), /could not start.*EACCES.*chmod/],
    ['is under a file', (box) => `${box.write('plain', '')}/x`, /could not start.*ENOTDIR/],
  ])('a command that %s is named in the answer to the handshake', async (_, command, cause) => {
    const box = scratch();
    const client = startWrapped(box, { command: [command(box)] });
    expect((await client.greet()).error.message).toMatch(cause);
    client.child.stdin.end();
    expect(await client.exited).toEqual([1, null]);
  });

  test('a command that is missing is named on stderr too, before any request', async () => {
    expect(await scratch().mcptether(['wrap', '--name', 'hub', '--', 'no-such-command'])).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('mcptether wrap: spawn no-such-command ENOENT\n'),
    });
  });

  test('a stopped server is found to hang, and replaced', async () => {
    const box = scratch();
    const client = await connectWrapped(box, { flags: ['--hang-timeout', '1'] });
    await noted(box, 'checked');
    const pid = await client.serverPid();
    process.kill(pid, 'SIGSTOP');
    await gone(pid);
    expect(await client.serverPid()).not.toBe(pid);
    expect(journalEvents(box)[1]).toMatchObject({ kind: 'stopped', cause: 'hung' });
  });

  test('a server over the memory limit is stopped by the end of its stdin', async () => {
    const box = scratch();
    const client = await connectWrapped(box, { flags: ['--max-rss', '150M'] });
    const pid = Number(await client.call('bloat', { bytes: 150 * 2 ** 20 }));
    await gone(pid);
    expect(serverLog(box)).toContainEqual({ pid, what: 'eof' });
    expect(await client.serverPid()).not.toBe(pid);
    expect(journalEvents(box)[1].message).toMatch(/MiB of memory is over the limit of 150 MiB/);
  });
});

describe('real servers', () => {
  async function connect(box, name) {
    const main = join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
    const capabilities = { roots: { listChanged: true }, sampling: {}, elicitation: {} };
    const client = new Client({ name: 'tester', version: '1' }, { capabilities });
    const errors = [];
    client.onerror = (error) => errors.push(error);
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: `file://${box.project}` }] }));
    const args = wrapLine([], [process.execPath, main]);
    const launch = { command: process.execPath, args, env: box.env, cwd: box.project, stderr: 'ignore' };
    await client.connect(new StdioClientTransport(launch));
    const wrappers = new Wrappers(box.host, { changed() {}, event() {} });
    onTestFinished(() => (wrappers.close(), client.close()));
    const status = async () => (await wrappers.poll(), wrappers.list()[0].status);
    async function kill() {
      await expect.poll(status).toMatchObject({ state: 'up' });
      process.kill((await status()).serverPid, 'SIGKILL');
      await expect.poll(status).toMatchObject({ restarts: 1 });
    }
    return { client, kill, errors };
  }

  test('server-everything lists the same 16 tools after a kill', async () => {
    const { client, kill, errors } = await connect(scratch(), 'everything');
    const before = await client.listTools();
    expect(before.tools).toHaveLength(16);
    await kill();
    expect(await client.listTools()).toEqual(before);
    expect(errors).toEqual([]);
  });

  test("server-filesystem gets the client's roots again", async () => {
    const box = scratch();
    const { client, kill } = await connect(box, 'filesystem');
    const allowed = async () => (await client.callTool({ name: 'list_allowed_directories' })).content[0].text;
    await expect.poll(allowed).toContain(box.project);
    await kill();
    await expect.poll(allowed).toContain(box.project);
  });
});

describe('the end of a session', () => {
  test('a server that ends on EOF is not signalled, and the socket goes', async () => {
    const box = scratch();
    const client = await connectWrapped(box);
    const answer = client.call('until', { file: 'go' });
    client.child.stdin.end();
    await noted(box, 'eof');
    box.write('go', '');
    expect(await answer).toMatch(/^\d+$/);
    expect(await client.exited).toEqual([0, null]);
    expect(readdirSync(box.path(WRAPPERS))).toEqual([expect.stringMatching(/\.jsonl$/)]);
    expect(journalEvents(box).map(({ kind }) => kind)).toEqual(['started', 'ended']);
  });

  test('however the client goes, a tree that will not exit gets EOF, then TERM, then KILL', async () => {
    const ways = [
      (client) => client.child.stdin.end(),
      (client) => client.child.kill('SIGINT'),
      (client) => client.child.kill('SIGTERM'),
      (client) => client.child.kill('SIGHUP'),
      (client) => process.kill(-client.child.pid, 'SIGKILL'),
      (client) => (client.child.stdout.destroy(), client.send({ id: 99, method: 'ping' })),
    ];
    await Promise.all(
      ways.map(async (leave) => {
        const box = scratch();
        const launcher = ['sh', '-c', '"$@"; exit', 'sh', ...FAKE, '--stubborn'];
        const client = await connectWrapped(box, { command: launcher });
        const children = [
          await client.call('child', { detached: false }),
          await client.call('child', { detached: true }),
        ];
        const pid = await client.serverPid();
        leave(client);
        await gone(pid, ...children.map(Number), client.child.pid);
        const steps = serverLog(box).map(({ what }) => what);
        expect(steps.filter((what) => what !== 'checked')).toEqual(['start', 'eof', 'term']);
      }),
    );
  });
});

describe('the journal', () => {
  test('holds no secret, argument or result, and only its user can read it or open the socket', async () => {
    const box = scratch();
    const client = await connectWrapped(box, {
      env: { HUB_TOKEN: 'from-the-env' },
      server: ['--api-key', 'from-a-flag'],
    });
    await client.call('echo', { text: 'a private text' });
    await client.call('twice');
    await client.call('print', { stdout: 'a private argument\n' });
    const error = await client.call('leak');
    expect(error).toContain('cannot log in with ••• or •••');
    await expect.poll(() => journalText(box)).toContain('printed on stdout: ••• •••');
    expect(journalText(box)).not.toMatch(/from-the-env|from-a-flag|(?<!\/)private|twice/);
    const paths = ['..', '.', ...readdirSync(box.path(WRAPPERS))].map((name) => join(box.path(WRAPPERS), name));
    expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o700, 0o600, 0o600]);
  });

  test('relaying goes on when no file can grow', async () => {
    const box = scratch();
    const limited = (_, args, options) =>
      box.start('sh', ['-c', 'trap "" XFSZ; ulimit -S -f 0; exec "$@"', 'sh', process.execPath, ...args], options);
    const command = ['sh', '-c', 'ulimit -S -f unlimited; exec "$@"', 'sh', ...FAKE];
    const client = await connectWrapped({ ...box, start: limited }, { command });
    expect(await client.call('crash')).toMatch(/is back/);
    expect(readdirSync(box.path(WRAPPERS))).toContainEqual(expect.stringMatching(/\.sock$/));
    expect(journalText(box)).toBe('');
  });
});
