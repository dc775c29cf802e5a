import { expect, test } from 'vitest';
import { withoutColour } from '../../src/reports/colour.js';
import { statusLine } from '../../src/reports/status-line.js';
import { textReport } from '../../src/reports/text.js';
import { connection, finding, server, snapshot } from '../support/snapshots.js';

const unverified = connection({ state: 'unverified', evidence: 'It keeps no log.', next: 'Wrap it.' });
const idle = { state: 'idle', instances: [] };
const unlisted = { tools: null, probe: { state: 'skipped', stderr: [] } };
const BUT = '? no errors or warnings, but';

test.each([
  ['a connection that works', {}, 'mcp 1/1 ✔', '✔ no errors or warnings'],
  ['no agent, and a probe that works', idle, 'mcp 1/1 ✔', '✔ no errors or warnings'],
  ['no agent and no probe', { ...idle, ...unlisted }, 'mcp 1/1 ? a not checked', `${BUT} 1 not checked`],
  ['a connection that works, and no list', unlisted, 'mcp 1/1 ✔', `${BUT} 1 not checked`],
  ['one agent of two', { connections: [connection(), unverified] }, 'mcp 0/1 ? a unverified', `${BUT} 1 unverified`],
  ['no connections, as from 0.1.0', { connections: [] }, 'mcp 0/1 ? a unverified', `${BUT} 1 unverified`],
  [
    'a broken one with no finding',
    { connections: [connection({ state: 'broken' })] },
    'mcp 0/1 ? a broken',
    `${BUT} 1 broken`,
  ],
  ['only a server that is off', { state: 'off', instances: [] }, 'mcp 0/0', `${BUT} nothing to check`],
])('the status line and the last line of check: %s', (_, fields, status, last) => {
  const shown = snapshot({ servers: [server('a', fields)] });
  expect([statusLine(shown, false), textReport(shown, withoutColour).at(-1)]).toEqual([status, last]);
});

test('no servers is no pass', () => {
  expect(`${statusLine(snapshot(), false)}${textReport(snapshot(), withoutColour).join('\n')}`).not.toContain('✔');
});

test("check shows each agent's connection with its evidence, worst first, and counts the unverified beside errors", () => {
  const servers = [server('a', { connections: [connection({ agentPid: 7 }), unverified] }), server('b')];
  const lines = textReport(snapshot({ servers, findings: [finding('b', 'tool-not-whitelisted')] }), withoutColour);
  expect(lines.join('\n')).toContain(
    '  ? unverified for pid 4121: It keeps no log.\n    → Wrap it.\n  ✔ ok for pid 7: A call worked.',
  );
  expect(lines.at(-1)).toBe('✖ 1 error  ? 1 unverified');
});

test('check gives the evidence once when a finding has it too', () => {
  const hub = server('a', { connections: [connection({ state: 'broken', evidence: 'Its process ended.' })] });
  const findings = [finding('a', 'disconnected', { message: 'Its process ended.' })];
  const report = textReport(snapshot({ servers: [hub], findings }), withoutColour).join('\n');
  expect(report).toContain('broken for pid 4121\n  ✖ error disconnected: Its process ended.');
});
