// A stopped process below the one that the agent started.
import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { check, direct, register, starts } from '../support/set-up.js';

test.each([
  ['npx', 'unresponsive'],
  ['uvx', 'unresponsive'],
  // Any other program is the server itself, and may pause what it starts.
  ['debugger', 'up'],
])('below %s, the server is %s', async (program, state) => {
  const box = scratch();
  const { command, args, env } = direct('hub', { MARK: box.path('starts') });
  const script = `require('child_process').spawn(process.execPath, ${JSON.stringify(args)}, { stdio: 'inherit' });`;
  const hub = { command, args: [box.write(`~/bin/${program}`, script)], env };
  register(box, { user: { hub } });
  await startAgent(box).connect('hub', hub);
  process.kill(starts(box)[0].pid, 'SIGSTOP');
  await expect.poll(async () => (await check(box, ['--no-probe'])).server('hub').state).toBe(state);
});
