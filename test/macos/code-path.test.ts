// The other tests of this project mean nothing unless the program really takes the macOS code path in them.
import { expect, test } from 'vitest';
import { journalText, connectWrapped } from '../supervisor/support/client.js';
import { startAgent } from '../support/agent.js';
import { standInState } from '../support/macos/stand-ins.js';
import { scratch } from '../support/scratch.js';
import { check, register, watching, wrapped } from '../support/set-up.js';

test("the built monitor and an agent's wrapper run Apple's ps, and read the folders of macOS", async () => {
  const box = scratch();
  const standIns = standInState(box);
  register(box, { user: { hub: wrapped('hub') } });
  box.write('~/Library/Application Support/Code/User/mcp.json', { servers: { mac: { command: 'sh' } } });
  const agent = startAgent(box, { recorded: false });
  const wrapper = await agent.connect('hub', wrapped('hub'));
  await expect.poll(() => standIns.runs(wrapper)).toContainEqual(expect.stringMatching(/^ps -A /));
  const { agents, server } = await check(box, ['--no-probe']);
  expect(agents).toContainEqual(expect.objectContaining({ pid: agent.pid, project: box.project }));
  expect(server('mac').client).toBe('vscode');
  expect(box.read('~/.stand-ins/runs')).toMatch(new RegExp(`^\\d+ lsof .*-p ${agent.pid} -d cwd`, 'm'));
});

test('a wrapper that a test starts has no start time from /proc', async () => {
  const box = scratch();
  await connectWrapped(box);
  await expect.poll(() => journalText(box)).toContain('"procStart":null');
});

test("a monitor in the test's own process gets start times in whole seconds", async () => {
  const box = scratch();
  register(box, { user: { hub: wrapped('hub') } });
  await startAgent(box).connect('hub', wrapped('hub'));
  const { monitor, server } = await watching(box, { probing: 'never' });
  const [{ top }] = monitor.instancesOf(server('hub').id);
  expect(top.startKey).toMatch(/^\w{3} \w{3} \d+ [\d:]{8} \d{4}$/);
  expect(top.startedAt % 1000).toBe(0);
});
