import { expect, test } from 'vitest';
import { stepMarks, verdict, worstFirst } from '../../src/model/verdict.js';
import { connection, finding, instance, registration, server, snapshot, tools } from '../support/snapshots.js';

const probe = (state) => ({ state, stderr: [] });
const idle = { state: 'idle', registrations: [registration({ agents: [] })], instances: [] };
const besideOrphan = { instances: [instance(), instance({ state: 'orphan', supervisor: 'none' })] };

test.each([
  ['a wrapped server that answers', {}, 'pass pass none pass pass'],
  ['a whitelist that holds', { tools: tools({ whitelist: 'tools.txt' }) }, 'pass pass pass pass pass'],
  [
    'one agent of two unverified',
    { connections: [connection(), connection({ state: 'unverified' })] },
    'pass pass none pass unknown',
  ],
  [
    'broken, though it runs and a probe succeeds',
    { connections: [connection({ state: 'broken' })] },
    'pass pass none pass unknown',
  ],
  ['saved by release 0.1.0', { connections: [] }, 'pass pass none pass unknown'],
  ['no tool list', { tools: null, probe: probe('skipped') }, 'pass pass unknown pass pass'],
  ['no supervisor', { instances: [instance({ supervisor: 'none' })] }, 'pass pass none info pass'],
  ['wrapped, beside an unwrapped orphan', besideOrphan, 'pass pass none pass pass'],
  ['idle', idle, 'pass pass none unknown pass'],
  ['idle and never checked', { ...idle, tools: null, probe: probe('pending') }, 'pass pass unknown unknown unknown'],
  ['gone, though a probe succeeds', { state: 'gone', instances: [] }, 'pass pass none unknown unknown'],
  [
    'a login wall',
    { state: 'reachable', instances: [], tools: null, probe: probe('needs-login') },
    'pass pass unknown unknown unknown',
  ],
  [
    'no entry at all',
    { state: 'off', registrations: [], instances: [], tools: null },
    'unknown unknown unknown unknown unknown',
  ],
])('a step passes only on evidence: %s', (_, fields, marks) => {
  expect(
    stepMarks(server('a', fields), snapshot())
      .map(({ mark }) => mark)
      .join(' '),
  ).toBe(marks);
});

test("a step takes its own server's worst finding", () => {
  const findings = [finding('a', 'tool-hidden'), finding('a', 'tools-lost'), finding('b', 'disconnected')];
  expect(stepMarks(server('a'), { findings }).map(({ mark }) => mark)).toEqual([
    'pass',
    'pass',
    'warning',
    'pass',
    'pass',
  ]);
});

test.each([
  [{}, 'Running under mcptether; it offers 3 tools.'],
  [besideOrphan, 'Running under mcptether; it offers 3 tools.'],
  [{ instances: [instance(), instance({ supervisor: 'none' })] }, 'Running with no supervisor; it offers 3 tools.'],
  [{ ...idle, tools: tools({ source: 'copy' }) }, 'No agent has started it; a probe lists 3 tools.'],
  [{ ...idle, tools: null, probe: probe('skipped') }, 'No agent has started it; its tools have not been listed.'],
  [{ ...idle, probe: probe('skipped') }, 'No agent has started it; earlier it offered 3 tools.'],
  [{ probe: probe('failed') }, 'Running under mcptether; the latest check failed, but earlier it offered 3 tools.'],
  [
    { state: 'idle', tools: null },
    'The running agent has not started it, and may need a restart to see it; its tools have not been listed.',
  ],
  [{ state: 'off', registrations: [registration({ state: 'unapproved' })] }, 'Not approved, so not started.'],
])('the verdict says what is known and no more: %#', (fields, sentence) => {
  expect(verdict(server('a', fields), [])).toBe(sentence);
});

test("the verdict counts its own server's info findings", () => {
  const findings = [finding('a', 'tool-hidden'), finding('a', 'unsupervised'), finding('b', 'unsupervised')];
  expect(verdict(server('a'), findings)).toBe('Running under mcptether; it offers 3 tools (2 info).');
});

test('errors come first, then warnings, then the rest by name, and info does not count', () => {
  const servers = [
    server('a', { state: 'off', instances: [] }),
    ...['C', 'b', 'warned', 'x-broken'].map((name) => server(name)),
  ];
  const findings = [finding('warned', 'orphan'), finding('x-broken', 'crash-loop'), finding('C', 'unsupervised')];
  expect(worstFirst(snapshot({ servers, findings })).map(({ name }) => name)).toEqual([
    'x-broken',
    'warned',
    'b',
    'C',
    'a',
  ]);
});

test('numbers in names are sorted as numbers', () => {
  const servers = ['db10', 'DB2', 'db1'].map((name) => server(name));
  expect(worstFirst(snapshot({ servers, findings: [] })).map(({ name }) => name)).toEqual(['db1', 'DB2', 'db10']);
});
