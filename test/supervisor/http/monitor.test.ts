// What the monitor makes of a `wrap --url` entry.
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { readWrapLine, writeWrapLine } from '../../../src/files/wrap-line.js';
import { fallbackShell } from '../../../src/files/fallback-shell.js';
import { parseFlags } from '../../../src/supervisor/flags.js';
import { startAgent } from '../../support/agent.js';
import { log } from '../../history/support.js';
import { CLI, scratch } from '../../support/scratch.js';
import { check, register } from '../../support/set-up.js';
import { connected } from './client.js';
import { remoteServer } from './servers.js';

const entryFor = (url, ...flags) => ({
  command: process.execPath,
  args: [CLI, 'wrap', '--name', 'docs', '--url', url, ...flags],
  env: { DOCS: 'Bearer plum-tree-one' },
});

test('a line is read and written back, as the wrapper itself reads it', () => {
  const words = 'mcptether wrap --name docs --call-timeout 9 --url=https://a.test/x?b=c --header-env X-Key=KEY'.split(
    ' ',
  );
  const line = readWrapLine([...words, '--header-command', 'get -- headers']);
  const remote = { url: 'https://a.test/x?b=c', headerEnv: { 'X-Key': 'KEY' }, headerCommand: 'get -- headers' };
  expect(line).toEqual({ launcher: ['mcptether'], name: 'docs', flags: words.slice(2, 6), remote });
  expect(readWrapLine(writeWrapLine(line))).toEqual(line);
  expect(parseFlags(writeWrapLine(line).slice(2)).settings.remote).toEqual(remote);
  expect(readWrapLine('mcptether wrap --name docs -- bridge --url x'.split(' ')).remote).toBeUndefined();
});

test.each([
  ['--url a.test/mcp', 'an http:// or https:// address'],
  ['--url http://a.test --url http://b.test', 'only once'],
  ['--url http://a.test -- node x', 'not both'],
  ['--url http://a.test --header-env Authorization:plum-tree', 'never the value itself'],
  ['--header-command x -- node x', '--header-command needs --url'],
  ['--url http://a.test --max-rss 1G', 'does not go with --url'],
])('%s is refused with advice', (flags, advice) => {
  const { message } = parseFlags(`--name docs ${flags}`.split(' '));
  expect(message).toContain(advice);
  expect(message).not.toContain('plum-tree');
});

test('with no agent, it is probed as a remote server, with its headers, and shown masked', async () => {
  const [box, remote] = [scratch(), await remoteServer({ transport: 'sse' })];
  const flags = ['--header-env', 'Authorization=DOCS', '--header-command', `echo '{"X-Team":"'$PWD'"}'`];
  register(box, { user: { docs: entryFor(`${remote.url}?token=quince-jam-1234`, ...flags) } });
  const found = await check(box);
  expect(found.troubles).toEqual([]);
  expect(found.server('docs')).toMatchObject({
    registrations: [{ supervisor: 'mcptether', invocation: expect.stringContaining(remote.url) }],
    tools: { source: 'remote', offered: ['work', 'slow'] },
  });
  expect(remote.passages[0].headers).toMatchObject({ authorization: 'Bearer plum-tree-one', 'x-team': box.project });
  expect(found.stdout).not.toMatch(/plum-tree|quince-jam/);
});

test('a header variable that is not set, and a token that is refused, are reported', async () => {
  const [box, remote] = [scratch(), await remoteServer()];
  remote.fault = ({ response }) => response.writeHead(401).end();
  register(box, { user: { docs: entryFor(remote.url, '--header-env', 'X-Key=DOCS_KEY') } });
  const found = await check(box);
  expect(found.finding('variable-unset').fix).toContain('DOCS_KEY');
  expect(found.code).toBe(1);
});

test('a live wrapper has a connection and a cause, and a restart gives it a new session', async () => {
  const [box, remote] = [scratch(), await remoteServer()];
  const entry = entryFor(remote.url, '--max-backoff', '200ms');
  register(box, { user: { docs: entry } });
  const agent = startAgent(box);
  await agent.connect('docs', entry);
  await agent.request('docs', 'tools/list');
  await agent.request('docs', 'tools/call', { name: 'work', arguments: { ticket: 'a' } });
  const healthy = await check(box);
  expect(healthy.troubles).toEqual([]);
  expect(healthy.server('docs')).toMatchObject({
    instances: [{ supervisor: 'mcptether' }],
    connections: [{ state: 'ok' }],
  });

  const [first] = remote.sessions.keys();
  expect(await box.mcptether(['restart', 'docs'])).toMatchObject({ code: 0 });
  expect([remote.sessions.size, remote.sessions.has(first)]).toEqual([1, false]);

  remote.down();
  await agent.request('docs', 'tools/call', { name: 'work', arguments: { ticket: 'b' } });
  const down = await check(box);
  expect(down.server('docs').connections).toMatchObject([{ state: 'broken' }]);
  expect(down.findings).toContainEqual(expect.objectContaining({ severity: 'error', cause: 'connection-refused' }));
});

test.each([
  ['deniedMcpServers', (url) => [{ serverUrl: url }]],
  ['allowedMcpServers', () => [{ serverName: 'docs' }, { serverUrl: 'https://other.test/*' }]],
])('a URL that %s blocks is reported, and not contacted', async (key, rules) => {
  const [box, remote] = [scratch(), await remoteServer()];
  register(box, { user: { docs: entryFor(remote.url) } });
  box.write('~/.claude/settings.json', { [key]: rules(remote.url) });
  expect((await check(box)).finding('entry-suspect').message).toContain(`Its URL is blocked by ${key}`);
  expect(remote.passages).toEqual([]);
});

test('log names a forgotten session as the cause, and does not blame the call that found it out', async () => {
  const { box, remote, client } = await connected({ forgotten: 404 }, { flags: ['--hang-timeout', '0'] });
  await client.work('before');
  remote.forget();
  expect(await client.work('after')).toBe('done after');
  const { stdout } = await log(box, 'hub');
  expect(stdout).toMatch(/by cause: session-expired ×1\n +by tool: +1 with no call/);
  expect(stdout).toMatch(/disconnected: the server has forgotten the session \(HTTP 404\)\n +→/);
});

test('an entry whose Node has gone is an error only if its shell finds nothing else to run', async () => {
  const box = scratch();
  const [command, ...script] = fallbackShell('remote');
  const entry = (name, PATH) => ({
    command,
    args: [...script, '/gone/node', CLI, 'wrap', '--name', name, '--url', 'http://127.0.0.1:9/mcp'],
    env: { PATH },
  });
  register(box, { user: { found: entry('found', dirname(process.execPath)), lost: entry('lost', '/gone') } });
  expect((await check(box, ['--no-probe'])).troubles).toEqual([
    'error command-not-found lost',
    'warning command-not-found found',
  ]);
});
