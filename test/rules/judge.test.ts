import { describe, expect, test } from 'vitest';
import { RULE_NAMES } from '../../src/model/rules.js';
import { judge } from '../../src/rules/judge.js';
import {
  connection,
  entry,
  event,
  http,
  hub,
  instance,
  missingInstance,
  observations,
  observed,
  probe,
  registration,
  tools,
} from './support/observations.js';

const findingsOf = (input) => judge(input).findings;
const summary = (input) => findingsOf(input).map(({ rule, severity }) => `${severity} ${rule}`);
const issue = (rule, fields = {}) => ({ rule, file: '/a.json', message: 'bad.', fix: 'Correct it.', ...fields });
const direct = { entries: [entry({ supervisor: 'none' })], server: { instances: [] } };
const failing = (instances = [], fields = {}) => ({
  server: { instances, probe: probe('failed', { message: 'it broke' }) },
  ...fields,
});

test('a healthy server raises nothing, even in a production check', () => {
  expect(findingsOf(hub({}, { gate: true, production: true, selectedServers: ['hub'] }))).toEqual([]);
});

test('the worst come first, and within a severity the earlier step, across servers', () => {
  const servers = [
    observed({ name: 'a', ...direct, recentEvents: [event('transport-error')] }),
    observed({ name: 'b', ...failing() }),
    observed({ name: 'c', missingInstances: [missingInstance()], server: { tools: tools({ lost: ['x'] }) } }),
  ];
  expect(findingsOf(observations({ servers })).map(({ server, rule }) => `${server} ${rule}`)).toEqual([
    'c disconnected',
    'b probe-failed',
    'c tools-lost',
    'a transport-error',
    'a unsupervised',
  ]);
});

test('outside text becomes one bounded line without control sequences', () => {
  const text = `a\x1b[2J\nb${'c'.repeat(5000)}`;
  const [found] = findingsOf(observations({ issues: [issue('config-unreadable', { file: text, fix: text })] }));
  const line = `a b${'c'.repeat(1196)}…`;
  expect(found).toMatchObject({ file: line, message: line, fix: line });
  expect(findingsOf(observations({ required: [{ name: 'd\x1b[2J\nb', by: 'x' }] }))).toMatchObject([{ server: 'd b' }]);
});

test('--production makes errors of five rules, and leaves the others', () => {
  const issues = RULE_NAMES.map((rule) => issue(rule));
  const usual = summary(observations({ issues }));
  expect(summary(observations({ issues, production: true })).filter((line) => !usual.includes(line))).toEqual([
    'error scope-conflict',
    'error naive-restart-loop',
    'error unsupervised',
    'error hard-exit',
    'error unhandled-disconnect',
  ]);
});

describe('the settings', () => {
  const unreadable = { issues: [issue('config-unreadable', { severity: 'warning' })] };
  test.each([
    ['change a severity', hub({ ...direct, rules: { unsupervised: 'warning' } }), ['warning unsupervised']],
    ['turn a rule off', hub({ ...direct, rules: { unsupervised: 'off' } }), []],
    [
      'outweigh --production',
      hub({ ...direct, rules: { unsupervised: 'info' } }, { production: true }),
      ['info unsupervised'],
    ],
    [
      "outweigh a rule's own choice, also for a finding with no server",
      observations({ ...unreadable, rules: { 'config-unreadable': 'error' } }),
      ['error config-unreadable'],
    ],
    [
      'of one server leave another alone',
      observations({ servers: [observed({ ...direct, rules: { unsupervised: 'off' } }), observed(direct)] }),
      ['info unsupervised'],
    ],
    ['turn off what would be info anyway', hub(failing([instance()], { rules: { 'probe-failed': 'off' } })), []],
    [
      'do not raise what fails only for us',
      hub(failing([instance()], { rules: { 'probe-failed': 'error' } })),
      ['info probe-failed'],
    ],
  ])('%s', (_, input, expected) => expect(summary(input)).toEqual(expected));
});

describe('a failure in our own environment', () => {
  const missing = (word, wrapper) => ({ missingCommand: { word, wrapper } });
  const remote = (cause, state) => ({
    entries: [entry({ launch: http() })],
    connections: [connection({ state })],
    server: { instances: [], registrations: [registration({ transport: 'http' })], probe: probe('failed', { cause }) },
  });
  test.each([
    ['info probe-failed', 'an agent runs the server', failing([instance()])],
    ['error probe-failed', 'the agent runs an older entry', failing([instance({ outdated: true })])],
    ['error probe-failed', "the agent's instance is not up", failing([instance({ state: 'restarting' })])],
    ['error probe-failed', 'the instance has no agent', failing([instance({ agentPid: null })])],
    ['error probe-failed', 'only a log says that it runs', failing([], { connections: [connection()] })],
    ['info probe-failed', 'an agent is connected to the remote server', remote('tls', 'connected')],
    ['error probe-failed', 'the remote server refuses us', remote('connection-refused', 'connected')],
    ['error probe-failed', 'the remote server does not answer', remote('startup-timeout', 'connected')],
    ['error probe-failed', "the agent's connection has dropped", remote('tls', 'dropped')],
    ['info command-not-found', 'an agent runs the server', missing('/opt/hub', false)],
    ['info command-not-found', 'the wrapper is only not on our PATH', missing('mcptether', true)],
    ['error command-not-found', "the wrapper's file is gone", missing('/opt/mcptether', true)],
    ['info variable-unset', 'an agent runs the server', { entries: [entry({ issues: [issue('variable-unset')] })] }],
  ])('is "%s" when %s', (expected, _, fields) => expect(summary(hub(fields))).toEqual([expected]));
});

describe('not-audited', () => {
  const check = { gate: true, selectedServers: ['hub'] };
  const removedEntry = { at: 0, file: '/a.json' };
  test.each([
    ['probe-failed', failing()],
    ['command-not-found', failing([], { missingCommand: { word: 'uvx' } })],
    ['not-registered', { removedEntry, server: { probe: probe('skipped') } }],
  ])('gives way to a %s error that explains it', (rule, fields) => {
    expect(summary(hub(fields, check))).toEqual([`error ${rule}`]);
  });

  test.each([
    ['is only info', hub(failing([instance()]), check)],
    ['is turned off', hub(failing([], { rules: { 'probe-failed': 'off' } }), check)],
    [
      'is about another server',
      observations({
        ...check,
        servers: [observed({ server: { probe: probe('skipped') } }), observed({ name: 'db', ...failing() })],
      }),
    ],
    ['explains nothing', hub({ missingInstances: [missingInstance()], server: { probe: probe('skipped') } }, check)],
  ])('stays when the other finding %s', (_, input) => expect(summary(input)).toContain('error not-audited'));
});
