import { expect, test } from 'vitest';
import { kill, scratch } from '../support/scratch.js';
import { check, direct, register, wrapped } from '../support/set-up.js';
import { sdkClaude } from './support/claude.js';

test('an agent on the Agent SDK has the servers of its code and of the files, and a death is reported', async () => {
  const box = scratch();
  register(box, { user: { docs: direct('docs'), both: direct('in-file') } });
  const servers = { both: direct('in-code'), my_db: direct('db'), hub: wrapped('hub'), inside: { type: 'sdk' } };
  const claude = await sdkClaude(box, { servers });
  await claude.offered('mcp__hub__search');
  await claude.call('mcp__inside__work');
  const summary = async () =>
    (await check(box, ['--no-probe'])).servers
      .map(({ name, registrations, connections }) => `${name} ${registrations[0].scope} ${connections[0]?.state}`)
      .sort();
  await expect
    .poll(summary)
    .toEqual(['both code ok', 'docs user ok', 'hub code ok', 'inside code ok', 'my_db code ok']);

  const before = await claude.call('mcp__hub__search');
  expect(await box.mcptether(['restart', 'hub'])).toMatchObject({ code: 0 });
  const after = await claude.call('mcp__hub__search');
  expect([after.isError, after.text === before.text]).toEqual([false, false]);

  await kill(Number((await claude.call('mcp__my_db__search')).text));
  await expect.poll(async () => (await check(box, ['--no-probe'])).troubles).toEqual(['warning disconnected my_db']);
});
