import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test, vi } from 'vitest';
import { NoticeThrottle } from '../../src/reports/notice-throttle.js';
import { startAgent } from '../support/agent.js';
import { CLI, isRunning, scratch } from '../support/scratch.js';
import { direct, register, starts, wrapped } from '../support/set-up.js';

function watch(box, ...args) {
  const child = box.start(process.execPath, [CLI, 'watch', ...args]);
  const notices = [];
  createInterface({ input: child.stdout }).on('line', (line) => notices.push(JSON.parse(line)));
  const told = (fields) => expect.poll(() => notices).toContainEqual(expect.objectContaining(fields));
  return { child, notices, told, closed: once(child, 'exit') };
}

test('watch raises and clears a finding, hands both to the hook on stdin, and ends cleanly on SIGTERM', async () => {
  const box = scratch();
  const name = '$(touch pwned)';
  register(box, { user: { [name]: direct('hub') } });
  const agent = startAgent(box);
  const pid = await agent.connect(name, direct('hub'));
  const { child, told, closed } = watch(box, '--on-event', 'cat >> hooked');
  await told({ type: 'event', kind: 'listed' });
  process.kill(pid, 'SIGKILL');
  await told({ type: 'raised', rule: 'disconnected', server: name });
  await agent.connect(name, direct('hub'));
  await told({ type: 'cleared', rule: 'disconnected' });
  await expect
    .poll(() => starts(box, 'hooked').map(({ type, kind, rule }) => `${type} ${kind ?? rule}`))
    .toEqual(['event gone', 'raised disconnected', 'cleared disconnected']);
  child.kill('SIGTERM');
  expect([await closed, existsSync(box.path('pwned'))]).toEqual([[0, null], false]);
});

test('a connection that breaks while its process runs reaches --on-event and the metrics', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  const agent = startAgent(box);
  await agent.connect('hub', direct('hub'));
  const { child } = watch(box, '--metrics', '0', '--on-event', 'cat >> hooked');
  const [url] = String((await once(child.stderr, 'data'))[0]).match(/http:\S+/);
  const state = async () => /^mcptether_connections\{.*state="(\w+)"\} 1$/m.exec(await (await fetch(url)).text())?.[1];
  await expect.poll(state).toBe('ok');
  agent.log('hub', 'Failed to fetch tools: Internal error');
  await expect.poll(state).toBe('broken');
  await expect
    .poll(() => starts(box, 'hooked'))
    .toContainEqual(expect.objectContaining({ type: 'raised', rule: 'no-tools' }));
});

test('a hook that hangs is ended with its children, and the monitor goes on', async () => {
  const box = scratch();
  register(box, { user: { hub: { command: 'no-such-program' } } });
  const { told } = watch(box, '--on-event', 'sleep 60 & echo $! > pid; wait', '--on-event-timeout', '2');
  await told({ kind: 'hook-failed', message: expect.stringContaining('ended after 2 s') });
  await expect.poll(() => isRunning(Number(box.read('pid')))).toBe(false);
  register(box, { user: { hub: direct('hub') } });
  await told({ type: 'cleared', rule: 'command-not-found' });
});

test('watch ends when its reader has gone', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  const { child, closed } = watch(box);
  child.stdout.destroy();
  expect(await closed).toEqual([0, null]);
});

test('a flapping finding is throttled, and its final state is still passed on', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const passed = [];
  const throttle = new NoticeThrottle(({ type, serverId }) => passed.push(`${type} ${serverId}`));
  for (let turn = 0; turn <= 50; turn += 1)
    throttle.offer({ type: turn % 2 ? 'cleared' : 'raised', rule: 'disconnected', serverId: 'a' });
  throttle.offer({ type: 'raised', rule: 'disconnected', serverId: 'b' });
  vi.advanceTimersByTime(120_000);
  expect(passed).toEqual(['raised a', 'cleared a', 'raised a', 'cleared a', 'raised b', 'raised a']);
});

test('metrics count instances, tools, calls and restarts; counters outlive the agent; a scrape starts nothing', async () => {
  const box = scratch();
  const hub = wrapped('hub');
  register(box, { user: { hub, docs: direct('docs', { MARK: box.path('starts') }) } });
  box.write('.mcptether.json', { servers: { hub: { whitelist: ['search'] } } });
  const agent = startAgent(box);
  await agent.connect('hub', hub);
  const { child } = watch(box, '--metrics', '0');
  const [url] = String((await once(child.stderr, 'data'))[0]).match(/http:\/\/127\.0\.0\.1:\d+/);
  const scrape = async () =>
    (await (await fetch(`${url}/metrics`)).text()).replace(/,client="claude-code",project="[^"]*"/g, '').split('\n');
  const shows = (...lines) =>
    expect.poll(scrape).toEqual(expect.arrayContaining(lines.map((line) => `mcptether_${line}`)));
  process.kill(await agent.call('hub'), 'SIGKILL');
  const counters = [
    'restarts_total{server="hub",cause="killed"} 1',
    'calls_total{server="hub"} 1',
    'call_duration_seconds_bucket{server="hub",le="+Inf"} 1',
  ];
  await shows(
    ...counters,
    'instances_up{server="hub"} 1',
    'tools_offered{server="docs"} 3',
    'tools_stripped{server="hub"} 2',
    'findings{rule="tool-not-whitelisted",severity="error",server="hub"} 1',
  );
  await agent.kill();
  await shows(...counters, 'instances_up{server="hub"} 0');
  expect([(await fetch(`${url}/healthz`)).status, (await fetch(`${url}/other`)).status, starts(box).length]).toEqual([
    200, 404, 1,
  ]);
  expect(await box.mcptether(['watch', '--no-probe', '--metrics', url.split(':')[2]])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('in use'),
  });
});

test('status is one line, starts nothing, and gives tmux nothing to obey', async () => {
  const box = scratch();
  const name = 'hub#(id)';
  register(box, { user: { [name]: direct('hub'), docs: direct('docs', { MARK: box.path('starts') }) } });
  const pid = await startAgent(box).connect(name, direct('hub'));
  const status = async (...args) => (await box.mcptether(['status', ...args], { cwd: box.home })).stdout;
  expect(await status()).toBe('mcp 1/2 ? docs unverified\n');
  process.kill(pid, 'SIGKILL');
  await expect.poll(status).toBe('mcp 0/2 ✖ hub#(id) gone\n');
  expect([await status('--tmux'), starts(box)]).toEqual(['mcp 0/2 #[fg=red]✖ hub_(id) gone#[default]\n', []]);
});

test('a quiet watch notices that its reader has gone, on a socket and on a pipe', async () => {
  const box = scratch();
  const { child, closed } = watch(box);
  child.stdout.destroy();
  expect(await closed).toEqual([0, null]);
  if (process.platform !== 'linux') return;
  const shell = box.start('sh', ['-c', '{ "$0" "$1" watch; echo $? > code; } | true', process.execPath, CLI]);
  await once(shell, 'exit');
  expect(box.read('code')).toBe('0\n');
});

test("status goes by another run's last probe, good or bad", async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub', { TOOLS_FILE: box.path('tools.json') }) } });
  const after = async (...args) => (await box.mcptether(args), (await box.mcptether(['status'])).stdout);
  expect(await after('check')).toBe('mcp 0/1 ✖ hub failing\n');
  expect((await box.mcptether(['check', '--no-probe'])).code).toBe(0);
  box.write('tools.json', []);
  expect(await after('check')).toBe('mcp 1/1 ✔\n');
});
