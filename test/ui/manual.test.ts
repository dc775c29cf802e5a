import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KEYS } from '../../src/ui/keys.js';
import { ROOT } from '../support/scratch.js';
import { thirteen, troubled } from '../support/snapshots.js';
import { drive } from './open.js';

const manual = readFileSync(join(ROOT, 'docs/reference/screen.md'), 'utf8');
const actions = Object.fromEntries(KEYS.map(({ command }) => [command, () => {}]));

/** Gives each listed tool a cost, and calls to the first four of each server. */
function withUsage(snapshot) {
  const usageOf = ({ offered, hidden }) => ({
    sources: ['wrapper'],
    listed: true,
    tools: offered.map((name, at) => ({
      name,
      loading: hidden.some((tool) => tool.name === name) ? 'hidden' : 'always',
      estimatedTokens: 150,
      estimatedContextTokens: 150,
      calls: at < 4 ? 1 : 0,
    })),
  });
  const servers = snapshot.servers.map((server) => ({
    ...server,
    usage: server.tools ? usageOf(server.tools) : undefined,
  }));
  return { ...snapshot, servers };
}

test("the manual's pictures are what the screen draws", async () => {
  expect(manual).toContain((await drive(withUsage(troubled()), { columns: 104, rows: 23, actions })).text());
  expect(manual).toContain((await drive(thirteen(), { columns: 80, rows: 24, actions })).text());
});

test('the help has every key', async () => {
  const view = await drive(troubled(), { columns: 90, rows: 70, actions });
  await view.press('?');
  for (const { help } of KEYS) expect(view.text()).toContain(help);
});

test('no key means two things at once', async () => {
  const uses = KEYS.flatMap(({ keys, modes }) => keys.flatMap((key) => modes.map((mode) => `${key} in ${mode}`)));
  expect(uses.filter((use, index) => uses.indexOf(use) !== index)).toEqual([]);
});
