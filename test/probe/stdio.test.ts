import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { bundling } from '../../scripts/bundling.mjs';
import { listTools } from '../../src/probe/list-tools.js';
import { isRunning, ROOT, scratch } from '../support/scratch.js';
import { launchOf, namesOf, npmServer, optionsFor, pidsOf, scripted } from './servers.js';

async function probe(code, more = {}) {
  const box = scratch();
  return { box, listing: await listTools(scripted(box, code), optionsFor(box, more)) };
}

describe('real servers', () => {
  test.each([
    ['memory', {}, 9],
    ['filesystem', { roots: {} }, 14],
    ['everything', {}, 13],
    ['everything', { roots: {}, sampling: {}, elicitation: {} }, 16],
  ])('server-%s, for a client that declares %j, has %i sound tools', async (name, capabilities, amount) => {
    const box = scratch();
    const listing = await listTools(
      launchOf(box, process.execPath, [npmServer(name)]),
      optionsFor(box, { capabilities }),
    );
    expect(namesOf(listing)).toHaveLength(amount);
    expect(listing.tools.flatMap(({ faults }) => faults)).toEqual([]);
    expect(listing.noise).toEqual([]);
  });

  test.each(['serve', 'reject'])('a server of the modern era that does %s older clients is listed', async (legacy) => {
    const box = scratch();
    const sdk = pathToFileURL(`${ROOT}/node_modules/@modelcontextprotocol/server/dist`).href;
    const file = box.write(
      'modern.mjs',
      `import { McpServer } from '${sdk}/index.mjs';
       import { serveStdio } from '${sdk}/stdio.mjs';
       serveStdio(() => {
         const server = new McpServer({ name: 'm', version: '1' });
         server.registerTool('fresh', {}, () => ({ content: [] }));
         return server;
       }, { legacy: '${legacy}' });`,
    );
    const listing = await listTools(launchOf(box, process.execPath, [file]), optionsFor(box));
    expect(listing).toMatchObject({ kind: 'listed', tools: [{ name: 'fresh', faults: [] }], noise: [], stderr: '' });
  });
});

describe('the conversation', () => {
  test('is the handshake and the list, and nothing else', async () => {
    const { box } = await probe('');
    expect(box.read('methods')).toBe('initialize\nnotifications/initialized\ntools/list\n');
  });

  test('is reported: the handshake, the times and the definitions as sent', async () => {
    const { seen } = (await probe('')).listing;
    expect(seen).toMatchObject({
      handshake: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, result: { serverInfo: { name: 's' } } },
      pages: [[{ name: 'search', inputSchema: { type: 'object' } }]],
    });
    expect(seen.handshake.ms).toBeGreaterThan(0);
    expect(seen.listMs).toBeGreaterThanOrEqual(seen.handshake.ms);
  });

  test('answers roots/list and ping', async () => {
    const { box, listing } = await probe(`answers['tools/list'] = async () => ({
      tools: [tool((await ask('roots/list')).result.roots[0].uri), tool(JSON.stringify((await ask('ping')).result))] });`);
    expect(namesOf(listing)).toEqual([pathToFileURL(box.project).href, '{}']);
  });

  test.each(['undefined', 'null', "''"])('follows pages until the cursor is %s', async (end) => {
    const { listing } = await probe(
      `answers['tools/list'] = ({ cursor = '0' }) => ({ tools: [tool('t' + cursor)], nextCursor: cursor < 2 ? String(+cursor + 1) : ${end} });`,
    );
    expect(namesOf(listing)).toEqual(['t0', 't1', 't2']);
    expect(listing.seen.pages.map((page) => page[0].name)).toEqual(['t0', 't1', 't2']);
  });

  test('lists again when the tools change meanwhile', async () => {
    const { listing } = await probe(`const tools = [];
      answers['tools/list'] = () => { send({ method: 'notifications/tools/list_changed' }); tools.push(tool('t' + tools.length)); return { tools }; };`);
    expect(namesOf(listing)).toEqual(['t0', 't1']);
  });

  test('a server without tools has an empty list, and one that hides the capability is marked', async () => {
    const silent = `answers.initialize = () => ({ protocolVersion: '2025-06-18', capabilities: {} });`;
    expect(namesOf((await probe(`${silent} delete answers['tools/list'];`)).listing)).toEqual([]);
    expect((await probe(silent)).listing).toMatchObject({
      tools: [{ name: 'search' }],
      seen: { handshake: { capabilities: {} } },
    });
  });

  test('a banner and logged replies are noise, not a failure', async () => {
    const { listing } = await probe(`console.log('[dotenv] injecting env'); console.log('{"level":30}');
      console.log('sent {"jsonrpc":"2.0","id":0,"result":{}}');`);
    expect(namesOf(listing)).toEqual(['search']);
    expect(listing.noise).toEqual([
      '[dotenv] injecting env',
      '{"level":30}',
      'sent {"jsonrpc":"2.0","id":0,"result":{}}',
    ]);
  });
});

describe('odd servers', () => {
  test.each([
    ["'again'", 'its cursor repeats on page 2'],
    ['String(Math.random())', 'its cursor had not ended after 2000 pages'],
  ])('a cursor that is always %s ends', async (cursor, incomplete) => {
    const { listing } = await probe(`answers['tools/list'] = () => ({ tools: [tool('a')], nextCursor: ${cursor} });`);
    expect(listing).toMatchObject({
      kind: 'failed',
      partial: { tools: [{ name: 'a', faults: [] }], reason: incomplete },
    });
  });

  test('a page that fails keeps the earlier ones, and says so', async () => {
    const { listing } = await probe(
      `answers['tools/list'] = ({ cursor }) => { if (cursor) throw new Error('lost'); return { tools: [tool('a')], nextCursor: 'x' }; };`,
    );
    expect(listing).toMatchObject({
      kind: 'failed',
      message: 'page 2 of its tools failed: MCP error -32601: lost',
      partial: { tools: [{ name: 'a' }] },
      seen: { pages: [[{ name: 'a' }]] },
    });
  });

  test.each([
    [10_000, 10_000, undefined],
    [25_000, 20_000, 'it lists more than 20000 tools'],
  ])('of %i tools, %i are kept', async (offered, kept, incomplete) => {
    const { listing } = await probe(
      `answers['tools/list'] = () => ({ tools: Array.from({ length: ${offered} }, (_, n) => tool('t' + n)) });`,
    );
    expect((listing.partial ?? listing).tools).toHaveLength(kept);
    expect(listing.partial?.reason).toBe(incomplete);
  });

  test('malformed tools do not hide the others', async () => {
    const { listing } = await probe(
      `answers['tools/list'] = () => ({ tools: [null, { name: 'bare' }, tool('a\\x1b[2J'), tool('ok')] });`,
    );
    expect(namesOf(listing)).toEqual(['#1', 'bare', 'a\x1b[2J', 'ok']);
  });

  test('a flood on stderr is drained, and its tail kept in whole lines', async () => {
    const { listing } = await probe(`const list = answers['tools/list'];
      answers['tools/list'] = () => new Promise((done) => process.stderr.write('token=abcdefghijk\\n'.repeat(500_000), () => done(list())));`);
    expect(namesOf(listing)).toEqual(['search']);
    expect(listing.stderr.length).toBeLessThanOrEqual(32 * 1024);
    expect(listing.stderr).toMatch(/^token=abcdefghijk\n/);
  });

  test.each([
    ["'spam\\n'", /over 100000 lines/],
    ["'spam'", /a line of over 16 MiB/],
    [`'{"jsonrpc":"2.0","method":"notifications/message"}\\n'`, /over 100000 lines/],
  ])('a flood of %s on stdout ends the probe', async (text, message) => {
    const { box, listing } = await probe(`answers.initialize = never;
      const flood = () => process.stdout.write(${text}.repeat(10_000), flood); flood();`);
    expect(listing).toMatchObject({
      kind: 'failed',
      message: expect.stringMatching(message),
      diagnosis: { cause: 'stdout-noise' },
    });
    expect(pidsOf(box).filter(isRunning)).toEqual([]);
  });

  test.each([
    ["answers['tools/list'] = () => ({ tools: 'none' });", 'its answer to tools/list has no list of tools'],
    ["answers['tools/list'] = () => { throw new Error('no database'); };", 'MCP error -32601: no database'],
    ["answers.initialize = () => { throw new Error('go away'); };", 'MCP error -32601: go away'],
  ])('%s is a protocol error', async (code, message) => {
    expect((await probe(code)).listing).toMatchObject({ message, diagnosis: { cause: 'protocol' } });
  });

  test('a crash while listing says when and why', async () => {
    const { listing } = await probe(
      `answers['tools/list'] = () => new Promise(() => setImmediate(() => { throw new TypeError('oops'); }));`,
    );
    expect(listing.message).toBe('exited with code 1 while listing its tools: TypeError: oops');
  });

  test('a launch that cannot be made says why, without quoting its values', async () => {
    const box = scratch();
    const failure = async (launch) => (await listTools(launch, optionsFor(box))).message;
    expect(await failure({ ...launchOf(box, 'node'), cwd: box.path('gone') })).toMatch(
      /working directory .*gone does not exist/,
    );
    expect(await failure(launchOf(box, box.write('plain.sh', '#!/bin/sh\n')))).toMatch(/^command not executable/);
    expect(await failure(launchOf(box, 'node', [], { KEY: 'sec\0ret' }))).toBe(
      'its command is empty, or the entry holds a null character',
    );
  });
});

describe('nothing is left behind', () => {
  /** Ignores EOF and SIGTERM, and has one child in its group and one outside. */
  const STUBBORN = `linger(); process.on('SIGTERM', () => {});
    for (const detached of [false, true]) note('pids', spawn('sh', ['-c', 'trap "" TERM; exec sleep 600'], { detached, stdio: 'ignore' }).pid);`;

  test('after a list', async () => {
    const { box, listing } = await probe(STUBBORN);
    expect(namesOf(listing)).toEqual(['search']);
    expect(pidsOf(box).map(isRunning)).toEqual([false, false, false]);
  });

  test('after a crash whose child holds the pipes', async () => {
    const { box, listing } = await probe(
      `note('pids', spawn('sleep', ['600'], { stdio: 'inherit' }).pid); process.exit(3);`,
    );
    expect(listing.message).toBe('exited with code 3 before the handshake');
    expect(pidsOf(box).map(isRunning)).toEqual([false, false]);
  });

  test('after a cancellation, and a cancelled probe starts nothing', async () => {
    const box = scratch();
    const cancel = new AbortController();
    const run = () =>
      listTools(scripted(box, `answers.initialize = never; ${STUBBORN}`), optionsFor(box, { signal: cancel.signal }));
    const listing = run();
    await expect.poll(() => existsSync(box.path('methods'))).toBe(true);
    cancel.abort();
    expect(await listing).toMatchObject({ kind: 'failed', message: 'cancelled' });
    expect((await run()).kind).toBe('failed');
    expect(pidsOf(box).map(isRunning)).toEqual([false, false, false]);
  });

  test('after the prober itself is killed', async () => {
    const box = scratch();
    const launch = scripted(box, `answers.initialize = never; ${STUBBORN}`);
    const contents = `import { listTools } from './src/probe/list-tools.ts';
      await listTools(${JSON.stringify(launch)}, ${JSON.stringify(optionsFor(box))});`;
    await build({ ...bundling, stdin: { contents, resolveDir: ROOT }, outfile: box.path('prober.mjs') });
    const prober = box.start(process.execPath, ['prober.mjs'], { stdio: 'ignore' });
    await expect.poll(() => existsSync(box.path('methods'))).toBe(true);
    expect(pidsOf(box).map(isRunning)).toEqual([true, true, true]);
    process.kill(-prober.pid, 'SIGKILL');
    await expect.poll(() => pidsOf(box).filter(isRunning)).toEqual([]);
  });
});
