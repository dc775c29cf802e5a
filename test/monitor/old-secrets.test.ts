import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { direct, register, watching } from '../support/set-up.js';

test('a secret stays masked after it is changed in the entry, since a running instance can still print it', async () => {
  const box = scratch();
  // Ordinary words, so that only knowing the value can mask it.
  const entryWith = (secret) => direct('hub', { HUB_LOGIN: secret });
  register(box, { user: { hub: entryWith('plum orchard') } });
  const agent = startAgent(box);
  await agent.connect('hub', entryWith('plum orchard'));
  const live = await watching(box, { probing: 'never' });
  await live.reaches('hub', 'up');

  for (const secret of ['pear meadow', 'fig garden']) {
    register(box, { user: { hub: entryWith(secret) } });
    await live.monitor.poll({ thorough: true });
  }
  agent.log('hub', 'Server stderr: refused plum orchard, pear meadow and fig garden', 'error');
  await expect.poll(() => live.server('hub').instances[0].stderr).toHaveLength(1);
  expect(live.server('hub').instances[0].stderr).toEqual(['refused •••, ••• and •••']);
});
