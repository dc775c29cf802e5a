// Whose process, and whose log, is it?
import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { kill, scratch } from '../support/scratch.js';
import { APP_DATA, check, direct, nextStartTime, register, SERVER, watching, wrapped } from '../support/set-up.js';

/** `sh` stands in for the app, and runs a script that is named like one of its flags. */
const APPS = {
  vscode: {
    program: '~/.vscode-server/node',
    flag: '--type=extensionHost',
    file: `${APP_DATA}/Code/User/mcp.json`,
    key: 'servers',
  },
  'claude-desktop': {
    program: '~/bin/claude-desktop',
    flag: '--app',
    file: `${APP_DATA}/Claude/claude_desktop_config.json`,
    key: 'mcpServers',
  },
};

const line = ({ command, args }) => [command, ...args].join(' ');

test.each([
  ['vscode', direct('hub')],
  ['vscode', wrapped('hub')],
  ['claude-desktop', direct('hub')],
])('Claude Code below %s owns its server, although the app has the same entry: %#', async (client, entry) => {
  const box = scratch();
  const { program, flag, file, key } = APPS[client];
  box.write(file, { [key]: { hub: entry, own: direct('own') } });
  register(box, { user: { hub: entry } });
  const claude = box.write(
    '~/bin/claude',
    `require('child_process').spawn('${entry.command}', ${JSON.stringify(entry.args)});`,
  );
  const script = `exec 3<&0; ${line(direct('own'))} <&3 & ${process.execPath} ${claude}; exit`;
  const app = box.start('sh', ['-c', script, flag], { argv0: box.path(program) });
  const live = await watching(box, { probing: 'never' });
  const owners = () => {
    const { servers, agents } = live.monitor.snapshot();
    const clientOf = ({ agentPid }) => agents.find(({ pid }) => pid === agentPid).client;
    return servers.flatMap(({ name, client: its, instances }) =>
      instances.map((one) => [its, name, clientOf(one)].join(' ')),
    );
  };
  await expect.poll(() => owners().sort()).toEqual(['claude-code hub claude-code', `${client} own ${client}`]);
  const alone = await check(box, ['--no-probe', '--client', client]);
  expect([alone.server('hub').instances, alone.server('own').instances]).toMatchObject([[], [{ agentPid: app.pid }]]);
  expect([...live.everRaised]).toEqual([]);
});

test.each([
  ['programs', (box, name) => box.write(`${name}.mjs`, `#!/usr/bin/env node\nimport '${SERVER}';\n`, 0o755)],
  [
    'scripts that become one program',
    (box, name) => box.write(name, `#!/bin/sh\nexec ${process.execPath} ${SERVER}\n`, 0o755),
  ],
])('two %s with no arguments stay up after fix --wrap, and one death blames one', async (_, write) => {
  const box = scratch();
  const user = { a: { command: write(box, 'a') }, b: { command: write(box, 'b') } };
  register(box, { user });
  const agent = startAgent(box);
  const b = await agent.connect('b', user.b);
  await nextStartTime();
  const a = await agent.connect('a', user.a);
  expect(await box.mcptether(['fix', '--wrap', '--yes'])).toMatchObject({ code: 0 });

  const found = await check(box, ['--no-probe']);
  expect(found.servers).toMatchObject([a, b].map((pid) => ({ state: 'up', instances: [{ pid, outdated: true }] })));
  expect([found.troubles, found.finding('unsupervised').fix]).toEqual([
    [],
    expect.stringContaining('Reconnect to be protected'),
  ]);
  await kill(b);
  const after = await check(box, ['--no-probe']);
  expect([after.troubles, after.server('a').state]).toEqual([['error disconnected b'], 'up']);
});

test('if two scripts that become one program were started together, a death blames neither alone', async () => {
  const box = scratch();
  const script = (name) => ({ command: box.write(name, `#!/bin/sh\nexec ${process.execPath} ${SERVER}\n`, 0o755) });
  const user = { a: script('a'), b: script('b') };
  register(box, { user });
  const agent = startAgent(box);
  // Each handshake takes long enough to span both starts.
  const slow = (entry) => ({ command: 'sh', args: ['-c', 'sleep 1; exec "$0"', entry.command] });
  const [a] = await Promise.all([agent.connect('a', slow(user.a)), agent.connect('b', slow(user.b))]);
  expect((await check(box, ['--no-probe'])).servers.map(({ state }) => state)).toEqual(['up', 'up']);
  await kill(a);
  const { servers, finding } = await check(box, ['--no-probe']);
  expect(servers.map(({ state }) => state)).toEqual(['unknown', 'unknown']);
  expect(finding('disconnected').message).toMatch(/\ba\b.*\bb\b/);
});

test.each([
  ['headless', { args: ['-p'] }, true],
  ['headless, with no log of its own', { args: ['-p'] }, false],
  ['interactive', {}, true],
])('the failures of an agent that has ended are not those of another that is %s', async (_, options, connects) => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  const leaving = startAgent(box, { args: ['-p'] });
  await leaving.connect('other', direct('other'));
  const staying = startAgent(box, options);
  leaving.log('hub', 'Starting connection with timeout of 30000ms');
  leaving.log('hub', 'Connection failed (CONNECTION_CLOSED): Connection closed', 'error');
  if (connects) await staying.connect('hub', direct('hub'));
  const live = await watching(box, { probing: 'never' });
  await expect.poll(live.troubles).toEqual(['error disconnected hub']);
  await leaving.kill();
  await live.pass(0);
  expect([live.troubles(), live.events('connect-failed').map(({ count }) => count)]).toEqual([[], [1]]);
  expect((await check(box, ['--no-probe'])).troubles).toEqual([]);
});

test('a server that a shell loop has restarted is known to have had no handshake, however soon that was', async () => {
  const box = scratch();
  const hub = { command: 'sh', args: ['-c', `while :; do ${line(direct('hub'))}; sleep 0.2; done`] };
  register(box, { user: { hub } });
  const agent = startAgent(box);
  await agent.connect('hub', hub);
  const first = await agent.call('hub');
  await nextStartTime();
  await kill(first);
  expect(await agent.call('hub')).not.toBe(first);
  const { server, finding } = await check(box, ['--no-probe']);
  expect(server('hub').connections).toMatchObject([{ state: 'broken' }]);
  expect(finding('disconnected').message).toContain('handshake');
});
