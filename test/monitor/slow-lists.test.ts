import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { direct, register, watching } from '../support/set-up.js';

/** Each of these errors costs the parser a search for a way on. */
const slowToRead = (errors) => `T = ["search"]\npass\n${') a '.repeat(errors)}`;

function withList(text) {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  box.write('.mcptether.json', { servers: { hub: { whitelist: 'list.py#T' } } });
  box.write('list.py', text);
  return box;
}

test('a live monitor shows its servers while a list is read, says nothing of their tools, and closes', async () => {
  const live = await watching(withList(slowToRead(1_000_000)), { live: true });
  await live.pass(0);
  expect([live.server('hub').tools, live.troubles()]).toEqual([null, []]);
  await live.monitor.close();
});

test('a list that a poll did not wait for is taken in by a later one', async () => {
  const names = Array.from({ length: 60_000 }, (_, at) => `"tool_${at}"`);
  const live = await watching(withList(`OTHER = [${names}]\nT = ["search"]`), { live: true });
  await expect.poll(() => live.finding('tool-not-whitelisted')?.tools).toEqual(['fetch', 'store']);
});
