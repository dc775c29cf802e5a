import { expect, test } from 'vitest';
import { markedStale } from '../../src/monitor/own-health.js';
import { connection, server, snapshot } from '../support/snapshots.js';
import { drive } from './open.js';

const unverified = connection({ state: 'unverified', evidence: 'It keeps no log.', next: 'Wrap it.' });

test('an unverified connection is ? in the header, the row and the steps, with what would settle it', async () => {
  const view = await drive(snapshot({ servers: [server('hub', { connections: [unverified] })] }));
  expect(view.lines()[0]).toContain('? 1 unverified');
  expect(view.text()).toMatch(/\? hub +● up[^]*\? transport[^]*It keeps no log\.\s+→ Wrap it\./);
  await view.press('o');
  expect(view.text()).toMatch(/\? hub .* unverified: Wrap it\./);
});

test("the details have each agent's connection", async () => {
  const connections = [connection({ agentPid: 7 }), unverified];
  const view = await drive(snapshot({ servers: [server('hub', { connections })] }));
  await view.press('Enter');
  expect(view.text()).toMatch(
    /Connections[^]*\? unverified · Claude Code[^]*→ Wrap it[^]*✔ ok · agent pid 7[^]*A call worked/,
  );
});

test('no servers is no pass', async () => {
  expect((await drive(snapshot())).lines()[0]).toContain('? nothing to check');
});

test.each([
  [120, 36],
  [80, 24],
  [40, 10],
])('at %ix%i a failing monitor says so in place of every tick, until it works again', async (columns, rows) => {
  const healthy = snapshot({ servers: [server('hub')] });
  const view = await drive(healthy, { columns, rows });
  const before = view.text();
  await view.push(markedStale(healthy, { since: healthy.takenAt, reason: 'A poll has stalled.' }));
  expect(view.text()).toMatch(/✖ (?:monitor failing|stale).*\n ✖ Out of date since 14:02/);
  expect([before.includes('✔ no errors'), view.text().includes('✔'), view.lines().length]).toEqual([true, false, rows]);
  await view.push(healthy);
  expect(view.text()).toBe(before);
});
