import { expect, test } from 'vitest';
import { keysOf } from '../monitor/support/keys.js';
import { startAgent } from '../support/agent.js';
import { isRunning, scratch } from '../support/scratch.js';
import { direct, register, watching, wrapped } from '../support/set-up.js';

test("restart renews one agent's instance or all, from any folder, and the sessions go on", async () => {
  const box = scratch();
  register(box, { local: { hub: wrapped('hub') } });
  const agents = [startAgent(box), startAgent(box)];
  for (const agent of agents) await agent.connect('hub', wrapped('hub'));
  let pids = await Promise.all(agents.map((agent) => agent.call('hub')));
  async function renewed(...args) {
    expect((await box.mcptether(['restart', ...args], { cwd: box.home })).code).toBe(0);
    const before = pids;
    pids = await Promise.all(agents.map((agent) => agent.call('hub')));
    return pids.map((pid, at) => pid > 0 && pid !== before[at]);
  }
  expect(await renewed('hub', '--agent', String(agents[1].pid))).toEqual([false, true]);
  expect(await renewed('hub')).toEqual([true, true]);
  expect(await renewed('--all')).toEqual([true, true]);
});

test('an unwrapped stdio server is never signalled, and the way forward is given', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  const pid = await startAgent(box).connect('hub', direct('hub'));
  const { code, stdout } = await box.mcptether(['restart', 'hub', '--yes']);
  expect([code, isRunning(pid)]).toEqual([1, true]);
  expect(stdout).toMatch(/\/mcp reconnect hub[^]*mcptether wrap --name hub -- /);
});

test('the key asks first when a call would be lost', async () => {
  const box = scratch();
  register(box, { user: { hub: wrapped('hub') } });
  const agent = startAgent(box);
  await agent.connect('hub', wrapped('hub'));
  const live = await watching(box);
  const hanging = agent.request('hub', 'tools/call', { name: 'hang' });
  await expect.poll(() => live.server('hub').instances[0]?.calls?.inFlight).toBe(1);
  const reply = await keysOf(live, box).restart(live.server('hub').id);
  expect(reply).toMatchObject({ kind: 'question', choices: [{ dangerous: true }] });
  expect(await reply.choices[0].run()).toMatchObject({ text: expect.stringContaining('1 call lost') });
  expect(JSON.stringify(await hanging)).toMatch(/unknown/);
});
