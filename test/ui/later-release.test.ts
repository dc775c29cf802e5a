// A snapshot that a later release saved, with names that this one does not know.
import { expect, test } from 'vitest';
import { loadSnapshot } from '../../src/files/snapshots/load.js';
import { scratch } from '../support/scratch.js';
import { check, direct, register } from '../support/set-up.js';
import { connection, event, finding, instance, registration, server, snapshot, tools } from '../support/snapshots.js';
import { drive } from './open.js';

const LATER = JSON.parse(
  JSON.stringify(
    snapshot({
      servers: [
        server('hub', {
          client: 'zed-two',
          state: 'constructor',
          registrations: [registration({ scope: 'team', state: 'queued', supervisor: 'launchd-two' })],
          instances: [instance({ state: 'paused', supervisor: 'launchd-two' })],
          connections: [connection({ state: 'dozing' })],
          tools: tools({ source: 'catalogue', hidden: [{ name: 'tool_1', by: 'a quota', kind: 'metered' }] }),
          probe: { state: 'queued', cause: 'quota', stderr: [] },
        }),
        server('quiet', { state: 'paused', connections: [connection({ state: 'dozing' })] }),
      ],
      findings: [finding('hub', 'disconnected', { severity: 'error', cause: 'quota' })].map((one) => ({
        ...one,
        rule: 'over-quota',
      })),
      events: [event('hub', 'ran out', { cause: 'quota', source: 'billing' })],
    }),
  ),
);

test('check --from keeps every name, and --baseline opens the file', async () => {
  const box = scratch();
  const file = box.write('later.json', LATER);
  expect(JSON.parse((await box.mcptether(['check', '--json', '--from', file])).stdout)).toEqual(LATER);
  const { code, stdout } = await box.mcptether(['check', '--from', file]);
  expect([code, stdout]).toEqual([1, expect.stringContaining('over-quota')]);
  expect(stdout).not.toMatch(/undefined|✔ quiet/);
  register(box, { user: { docs: direct('docs') } });
  expect((await check(box, ['--baseline', file])).server('docs').tools.offered).toHaveLength(3);
});

test('every pane and page shows them', async () => {
  const screen = await drive(await loadSnapshot(scratch().write('later.json', LATER)), { columns: 160, rows: 60 });
  const seen = [screen.text()];
  for (const key of ['2', '3', '4', '5', '1', 'Enter', 'End']) {
    await screen.press(key);
    seen.push(screen.text());
  }
  expect(seen.join('\n')).not.toMatch(/undefined|NaN/);
  for (const name of ['zed-two', '? paused', 'queued', 'over-quota', 'team']) expect(seen.join('\n')).toContain(name);
});

test('what is not a name is still refused', async () => {
  const file = scratch().write('bad.json', { ...LATER, servers: [{ ...LATER.servers[0], state: 7 }] });
  await expect(loadSnapshot(file)).rejects.toThrow('servers.0.state');
});
