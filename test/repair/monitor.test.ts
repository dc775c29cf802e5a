// The monitor has no flags, so it is offered what they would unlock.
import { expect, test } from 'vitest';
import { proposeRepairs } from '../../src/repair/propose.js';
import { INSTALLATION, innerOf, setUp, textOf } from './support/set-up.js';

async function press(box, rules, options) {
  const readInput = box.readInput(...rules);
  const serverIds = (await readInput()).servers.map(({ id }) => id);
  return proposeRepairs(readInput, box.host, INSTALLATION, { serverIds, asked: 'monitor', ...options });
}

test('a healthy server with no supervisor is offered the wrap, and a wrapped one nothing', async () => {
  const box = setUp();
  box.claude({ user: box.direct() });
  await (await press(box, [])).choices[0].run();
  expect(innerOf(box.user())).toEqual(box.server);
  expect(await press(box, [])).toMatchObject({ kind: 'notice', text: 'Nothing to repair.' });
});

test('an unwrapped server that died is wrapped without being asked to', async () => {
  const box = setUp();
  box.claude({ user: box.direct() });
  const proposal = await proposeRepairs(box.readInput('disconnected'), box.host, INSTALLATION, { asked: 'yes' });
  expect(textOf(await proposal.choices[0].run())).toContain('/mcp reconnect hub');
  expect(innerOf(box.user())).toEqual(box.server);
});

test('each scope to keep is a choice that shows its own diff and whom it affects', async () => {
  const box = setUp();
  box.claude({ user: box.wrapped(), approved: ['hub'] });
  box.write('.mcp.json', { mcpServers: { hub: box.direct() } });
  const proposal = await press(box, ['supervisor-bypassed']);
  expect(textOf(proposal)).toContain('.mcp.json is shared');
  expect(proposal.choices.map(({ label }) => label)).toEqual([
    'Apply',
    'Keep only the project entry…',
    'Keep only the user entry…',
  ]);

  const keepUser = await proposal.choices[2].run();
  expect(textOf(keepUser)).toContain('teammates lose hub');
  expect(box.json('.mcp.json').mcpServers.hub).toBeDefined();
  await keepUser.choices[0].run();
  expect(box.json('.mcp.json').mcpServers).toEqual({});
});

test('the restart key offers the wrap and nothing else', async () => {
  const box = setUp();
  box.claude({ user: box.wrapped(), local: box.direct() });
  const proposal = await press(box, ['supervisor-bypassed'], { only: 'wrap' });
  expect(proposal.choices).toHaveLength(1);
  await proposal.choices[0].run();
  expect(innerOf(box.local())).toEqual(box.server);
});
