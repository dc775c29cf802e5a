// The gate on what a CI job has: files of servers, a bare command, a server that is still starting, a baseline.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { nameOfCommand } from '../../src/clients/given-servers.js';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { check, direct, freePort, register, SERVER, starts } from '../support/set-up.js';

const offering = (box, file, ...names) =>
  direct('hub', {
    TOOLS_FILE: box.write(
      file,
      names.map((name) => ({ name, inputSchema: { type: 'object' } })),
    ),
  });
const failure = (words) => ({ code: 2, stderr: expect.stringContaining(words) });
const ROLES = ['--mcp-config', 'roles/cto.json', '--mcp-config', 'roles/sales.json'];

describe('--mcp-config', () => {
  test("judges each role's file by itself, with no trust, and no other server", async () => {
    const box = scratch();
    register(box, { user: { other: direct('other', { MARK: box.path('starts') }) }, hasTrustDialogAccepted: false });
    box.write('.mcptether.json', { required: ['other'] });
    box.write('hub.mjs', `import ${JSON.stringify(SERVER)};`);
    box.write('roles/cto.json', { mcpServers: { hub: { command: 'no-such-program' } } });
    box.write('roles/sales.json', { mcpServers: { hub: { command: process.execPath, args: ['hub.mjs'] } } });
    const found = await check(box, ROLES);
    expect([found.code, found.troubles, starts(box)]).toEqual([1, ['error command-not-found hub'], []]);
    expect(found.finding('command-not-found').file).toBe(box.path('roles/cto.json'));
    expect(found.servers[1].probe.state).toBe('ok');
  });

  test('the advice repairs that file, and undo takes it back', async () => {
    const box = scratch();
    box.write('cto.json', { mcpServers: { hub: direct('hub') } });
    const before = box.read('cto.json');
    const flags = ['--production', '--mcp-config', 'cto.json'];
    const [, advice] = /mcptether (.*)/.exec((await check(box, flags)).finding('unsupervised').fix);
    expect((await box.mcptether([...advice.split(' '), '--yes'])).code).toBe(0);
    expect((await check(box, flags)).troubles).toEqual([]);
    await box.mcptether(['undo', '--yes']);
    expect(box.read('cto.json')).toBe(before);
  });

  test('a missing or broken file is an error that names it', async () => {
    const box = scratch();
    box.write('bad.json', '{"mcpServers": {"hub": {"command": "node"},}}');
    expect(await box.mcptether(['check', '--mcp-config', 'no.json'])).toMatchObject(failure('no.json does not exist'));
    expect((await check(box, ['--mcp-config', 'bad.json'])).troubles).toEqual(['error config-unreadable -']);
    for (const command of [['fix', '--wrap', '--yes'], ['drill']])
      expect(await box.mcptether([...command, '--mcp-config', 'bad.json'])).toMatchObject(failure('bad.json:1:'));
  });
});

describe('-- COMMAND', () => {
  test.each([
    ['python3 -m hub', 'hub'],
    ['env A=/b/c /usr/bin/node dist/hub.js --token x', 'hub'],
    ['npx -y @acme/hub@1.2', 'hub'],
    ['mcptether wrap --name docs -- node hub.js', 'docs'],
    ['python3', 'server'],
  ])('%s is called %s', (line, name) => expect(nameOfCommand(line.split(' '))).toBe(name));

  test('is checked as it is given, and does not make the project trusted', async () => {
    const box = scratch();
    box.write('list.txt', 'mcp__hub__search\n');
    box.write('.mcptether.json', { servers: { hub: { auditEnv: { MARK: box.path('starts') } } } });
    const flags = ['--production', '--server', 'hub', '--whitelist', 'list.txt'];
    const found = await check(box, [...flags, '--', process.execPath, SERVER, '--json', '${UNSET}']);
    expect([found.server('hub').probe.state, starts(box)]).toEqual(['ok', []]);
    expect([found.finding('unsupervised'), found.finding('variable-unset')]).toEqual([undefined, undefined]);
    expect(await box.mcptether(['check', '--'])).toMatchObject(failure('after --'));
  });

  test('is drilled, unless it is the name of a server', async () => {
    const box = scratch();
    register(box, { user: { '-odd': { command: 'no-such-program' } } });
    const drilled = async (...words) => JSON.parse((await box.mcptether(['drill', '--json', '--', ...words])).stdout);
    expect((await drilled('-odd')).serverId).toBe(`claude-code:-odd@${box.project}`);
    expect((await drilled(process.execPath, SERVER)).trials[0]).toMatchObject({ outcome: 'clean' });
  });
});

test('a gate that found nothing to check fails under --production', async () => {
  const box = scratch();
  expect((await check(box)).code).toBe(0);
  expect((await check(box, ['--production'])).troubles).toEqual(['error not-audited -']);
});

test('--drill turns a crash into a finding on the entry', async () => {
  const box = scratch();
  box.write('hub.mjs', `process.stdin.on('end', () => process.exit(3));\nawait import(${JSON.stringify(SERVER)});`);
  box.write('cto.json', { mcpServers: { hub: { command: process.execPath, args: ['hub.mjs'] } } });
  const { code, stdout } = await box.mcptether(['check', '--drill', '--mcp-config', 'cto.json', '--format', 'github']);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/^::error file=cto.json,line=3.*drill-failed.*stdin-closed/m),
  ]);
  expect(await box.mcptether(['check', '--drill', '--no-probe'])).toMatchObject(failure('with --no-probe'));
});

describe('a remote server that is still starting', () => {
  const entryFor = (port) => ({ type: 'http', url: `http://127.0.0.1:${port}/mcp` });
  const RESULTS = {
    initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
    'tools/list': { tools: [{ name: 'search', inputSchema: { type: 'object' } }] },
  };

  test('is awaited, and its supervisor is not judged', async () => {
    const box = scratch();
    const port = await freePort();
    let unready = 3;
    const server = createServer(async (request, response) => {
      const { id, method } = JSON.parse((await text(request)) || '{}');
      if (unready-- > 0) response.writeHead(502).end();
      else if (id === undefined) response.writeHead(request.method === 'POST' ? 202 : 405).end();
      else {
        const answer = RESULTS[method] ? { result: RESULTS[method] } : { error: { code: -32601, message: 'unknown' } };
        response
          .writeHead(200, { 'content-type': 'application/json' })
          .end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
      }
    });
    onTestFinished(() => void server.close());
    box.write('ci.json', { mcpServers: { hub: entryFor(port) } });
    const checking = check(box, ['--production', '--timeout', '60', '--mcp-config', 'ci.json']);
    // The first refusal is remembered in this folder.
    await expect.poll(() => existsSync(box.path('~/.local/state/mcptether/tools'))).toBe(true);
    await once(server.listen(port, '127.0.0.1'), 'listening');
    const found = await checking;
    expect([found.troubles, found.server('hub').tools.offered]).toEqual([[], ['search']]);
  });

  test('fails when the time is up, and at once beside a live agent', async () => {
    const box = scratch();
    register(box, { user: { hub: entryFor(await freePort()), docs: direct('docs') } });
    expect((await check(box, ['--timeout', '1', '--server', 'hub'])).troubles).toEqual(['error probe-failed hub']);
    await startAgent(box).connect('docs', direct('docs'));
    expect((await check(box, ['--timeout', '3600'])).server('hub').probe.cause).toBe('connection-refused');
  });
});

test('a saved baseline has no path or time, and holds each role to its tools in another checkout', async () => {
  const [here, there] = [scratch(), scratch()];
  for (const [box, ctoTools] of [
    [here, ['b', 'a']],
    [there, ['a']],
  ]) {
    box.write('roles/cto.json', { mcpServers: { hub: offering(box, 'cto-tools.json', ...ctoTools) } });
    box.write('roles/sales.json', { mcpServers: { hub: offering(box, 'sales-tools.json', 'c') } });
  }
  await check(here, [...ROLES, '--save-baseline', 'saved.json']);
  const saved = here.read('saved.json');
  expect(JSON.parse(saved)).toEqual({
    version: 1,
    baseline: [
      { name: 'hub', client: 'claude-code', from: 'roles/cto.json', tools: ['a', 'b'] },
      { name: 'hub', client: 'claude-code', from: 'roles/sales.json', tools: ['c'] },
    ],
  });
  there.write('saved.json', saved);
  const { findings } = await check(there, [...ROLES, '--baseline', 'saved.json']);
  expect(findings.filter(({ rule }) => rule === 'tools-lost')).toMatchObject([{ tools: ['b'] }]);

  const refused = await here.mcptether(['check', '--save-baseline', 'saved.json', '--', 'no-such-program']);
  expect([refused, here.read('saved.json')]).toMatchObject([failure('was not written'), saved]);
});
