import { expect, test } from 'vitest';
import { accepts as copilotAccepts } from '../../src/clients/copilot-cli/accepts.js';
import { accepts as geminiAccepts } from '../../src/clients/gemini-cli/accepts.js';
import { accepts as qwenAccepts } from '../../src/clients/qwen-code/accepts.js';
import { judge } from '../../src/rules/judge.js';
import {
  AGENT_PID,
  client,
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
  secondsAgo,
  wrapper,
} from './support/observations.js';

const ago = (seconds) => new Date(secondsAgo(seconds)).toISOString();
const logged = (fields, agent) => ({ connections: [connection({ connectedAt: secondsAgo(300), ...fields }, agent)] });
const NO_LOG = logged({ state: 'none', connectedAt: undefined });
const GEMINI = { adapter: client({ accepts: geminiAccepts, logs: undefined }), ...NO_LOG };
const QWEN = { adapter: client({ accepts: qwenAccepts, logs: undefined, afterDeath: () => 'respawns' }), ...NO_LOG };

function direct({ server, ...fields }, own = {}) {
  const supervisor = own.supervisor ?? 'none';
  const instances = [instance({ supervisor, ...own })];
  return hub({ entries: [entry({ supervisor })], ...fields, server: { instances, ...server } });
}

const wrapped = (status, fields = {}) => hub({ wrappers: [wrapper(status)], ...fields });

function remote(result, fields = {}) {
  const state = result.state === 'failed' ? 'unreachable' : 'reachable';
  const server = { state, instances: [], registrations: [registration({ transport: 'http' })], probe: result };
  return hub({ entries: [entry({ launch: http(), supervisor: 'none' })], server, ...fields });
}
const answers = probe('ok', { at: ago(5) });
const refuses = (cause) => probe('failed', { at: ago(5), cause, message: 'HTTP 502' });
const failedStart = (fields, agent) => ({
  ...logged({ state: 'failed', connectedAt: undefined, ...fields }, agent),
  missingInstances: [missingInstance({ kind: 'failed' })],
});

const failedDials = (dials, seconds) =>
  failedStart({ error: 'ECONNREFUSED', dials, since: secondsAgo(seconds) }, { mode: 'headless' });

const failedCalls = (count, link, seconds = 20) => logged({ failures: { count, link, at: secondsAgo(seconds) } });
const failing = (fields) => ({ evidence: { failures: { calls: 0, checks: 0, at: secondsAgo(5), ...fields } } });
const liveListFails = {
  server: { probe: probe('failed', { at: ago(5), message: 'Error POSTing to endpoint (HTTP 400)' }) },
  lastProbe: { wrapperPid: 4200 },
};
const fault = (kind, at) => ({ instanceFaults: [{ kind, pid: 4200, at }] });
const LOOP = { supervisor: 'shell-loop' };
const deaths = (kind) => ({ deaths: [50, 40, 30, 20, 10].map((age) => event(kind, { at: secondsAgo(age) })) });
const refusal = (kind) => ({
  audit: { refusals: [{ client: 'claude-code', kind, reason: 'it is odd', fix: 'Mend.' }] },
});
const addedLater = (other) =>
  observations({
    servers: [
      observed({ ...NO_LOG, server: { state: 'idle', instances: [] } }),
      observed({ name: 'db', ...logged(other) }),
    ],
  });

// Each row: the connection's state, the server's state, and then its errors and warnings.
test.each([
  ['a connection in the log', direct(logged()), 'ok up'],
  ['a wrapper of release 0.1.0', wrapped({}), 'ok up'],
  ['an accepted process with no log', direct(GEMINI), 'ok up'],
  [
    'a process that was never probed',
    direct({ ...GEMINI, server: { tools: null, probe: probe('skipped') } }),
    'unverified up',
  ],
  ['a process whose probe failed', direct({ ...GEMINI, server: { probe: probe('failed') } }), 'unverified up'],
  [
    'a process that its client refuses',
    direct({ ...GEMINI, ...refusal('version') }),
    'broken failed',
    'error server-refused',
  ],
  [
    'a list that its client drops for its second page',
    direct({ ...GEMINI, ...refusal('pages') }),
    'broken failed',
    'error no-tools',
  ],
  [
    'no process, and a probe that works',
    hub({ ...GEMINI, server: { state: 'idle', instances: [] } }),
    'unverified idle',
  ],
  [
    'no process, and a probe that fails',
    hub({ ...GEMINI, server: { state: 'idle', instances: [], probe: probe('failed') } }),
    'broken failed',
    'error probe-failed',
  ],
  ['a server added after the agent began', addedLater({ since: secondsAgo(300) }), 'broken idle', 'error disconnected'],
  ['a server that waits for its turn to start', addedLater({ state: 'connecting' }), 'unverified idle'],
  [
    'a slow start under a wrapper',
    wrapped({ state: 'starting' }, { server: { state: 'starting', instances: [instance({ state: 'starting' })] } }),
    'unverified starting',
  ],

  [
    'a failed tool list',
    direct(logged({ listFailure: { at: secondsAgo(9), text: 'no' } })),
    'broken failed',
    'error no-tools',
  ],
  [
    'a handshake with no capabilities',
    direct(logged({ noTools: { offersOther: false } })),
    'broken failed',
    'error no-tools',
  ],
  [
    'a server of prompts alone',
    direct({ ...logged({ noTools: { offersOther: true } }), server: { tools: null } }),
    'ok up',
  ],
  [
    'a tool that the client skipped',
    direct(logged({ skippedTools: [{ name: 'odd', reason: 'bad' }] })),
    'ok up',
    'warning tool-invalid',
  ],

  [
    'one call that never reached its tool',
    direct(failedCalls(1, 'Not connected')),
    'broken unresponsive',
    'error calls-failing',
  ],
  ['one JSON-RPC error', direct(failedCalls(1)), 'ok up'],
  ['two JSON-RPC errors in a row', direct(failedCalls(2)), 'broken unresponsive', 'error calls-failing'],
  [
    'a dead bridge, by its checks',
    wrapped(failing({ checks: 1, message: 'Error POSTing to endpoint' })),
    'broken unresponsive',
    'error calls-failing',
  ],
  ['a dead bridge, by the live list', wrapped({}, liveListFails), 'broken unresponsive', 'error calls-failing'],
  [
    'a live list that failed before a call worked',
    wrapped({ evidence: { workedAt: secondsAgo(1) } }, liveListFails),
    'ok up',
  ],
  ['bad arguments through a wrapper', wrapped(failing({ calls: 3, message: 'Invalid arguments for tool x' })), 'ok up'],
  [
    'a time-out before the wrapper restarted it',
    wrapped({ restarts: 1, since: secondsAgo(5) }, logged({ timeouts: 1, stall: { at: secondsAgo(9), text: 'x' } })),
    'ok up',
  ],

  [
    'a restart by a shell loop',
    direct({ ...logged(), ...fault('replaced', secondsAgo(9)) }, LOOP),
    'broken gone',
    'error disconnected',
    'warning naive-restart-loop',
  ],
  [
    'a restart by a loop, and then a call that worked',
    direct({ ...logged({ workedAt: secondsAgo(1) }), ...fault('replaced', secondsAgo(9)) }, LOOP),
    'ok up',
    'warning naive-restart-loop',
  ],
  [
    'a late process of a loop, with no log',
    direct({ ...GEMINI, ...fault('replaced', secondsAgo(9)) }, LOOP),
    'unverified up',
    'warning naive-restart-loop',
  ],
  [
    'a launcher that outlives its server',
    direct({ ...logged(), ...fault('server-ended', secondsAgo(9)) }),
    'broken gone',
    'error disconnected',
  ],
  [
    'such a launcher under a client that restarts after a time-out',
    direct({ ...QWEN, ...fault('server-ended', secondsAgo(9)) }),
    'mends gone',
    'warning disconnected',
  ],
  [
    'a stopped process',
    direct(logged({}, { mode: 'headless' }), { state: 'unresponsive' }),
    'broken up',
    'error unresponsive',
  ],
  ['a stopped process under that client', direct(QWEN, { state: 'unresponsive' }), 'mends up', 'warning unresponsive'],
  [
    'a closed stdout',
    direct({ ...logged({ workedAt: secondsAgo(9) }), ...fault('stdout-closed') }),
    'broken gone',
    'error disconnected',
  ],

  [
    'a process that the client dropped',
    direct(logged({ state: 'dropped', since: secondsAgo(9) })),
    'broken gone',
    'error disconnected',
  ],
  [
    'a wrapper that the client gave up on',
    wrapped({}, logged({ state: 'failed', since: secondsAgo(9), error: 'no' })),
    'broken failed',
    'error disconnected',
  ],
  [
    'a new process after a failure in the log',
    direct({ ...GEMINI, ...logged({ state: 'failed', since: secondsAgo(9) }) }, { startedAt: ago(5) }),
    'ok up',
  ],
  [
    'a handshake after which the client never listed',
    wrapped({ evidence: { handshake: { at: secondsAgo(60), capabilities: ['tools'] } } }),
    'broken failed',
    'error no-tools',
  ],
  [
    'a call that the wrapper has long waited for',
    wrapped({ evidence: { callSince: secondsAgo(100) } }),
    'ok up',
    'warning unresponsive',
  ],
  ['an ordinary restart by the wrapper', wrapped({ state: 'restarting' }), 'mends up'],
  ['a restart that fails', wrapped({ state: 'restarting', failedStarts: 1 }), 'broken up', 'error disconnected'],
  ['a crash loop', wrapped({}, deaths('exited')), 'broken restarting', 'error crash-loop'],
  [
    'a crash loop, and then a call that worked',
    wrapped({ evidence: { workedAt: secondsAgo(1) } }, deaths('exited')),
    'ok up',
  ],
  [
    'a crash loop, and then a restart on request',
    wrapped({}, { ...deaths('exited'), recentEvents: [event('stopped', { at: secondsAgo(2) })] }),
    'ok up',
  ],
  ['failed starts, and then a good one', wrapped({}, deaths('start-failed')), 'ok up'],

  ['a remote server in the log', remote(answers, logged()), 'ok reachable'],
  ['a remote server with no log', remote(answers, GEMINI), 'unverified reachable'],
  [
    'a rejected header',
    remote(
      probe('needs-login'),
      failedStart({ error: 'Server rejected the configured Authorization header (HTTP 401)' }),
    ),
    'broken failed',
    'error disconnected',
  ],
  [
    'a server that was down at the start and is up now',
    remote(answers, failedStart({ error: 'ECONNREFUSED' })),
    'broken failed',
    'error disconnected',
  ],
  [
    'a start that the client is about to repeat',
    remote(answers, failedStart({ error: '503', retrying: true })),
    'mends failed',
    'warning disconnected',
  ],
  ['a headless agent with a dial left', remote(answers, failedDials(3, 3)), 'mends failed', 'warning disconnected'],
  ['a headless agent after its last dial', remote(answers, failedDials(4, 1)), 'broken failed', 'error disconnected'],
  ['a dial that never came', remote(answers, failedDials(1, 10)), 'broken failed', 'error disconnected'],
  [
    'a dial left for a server that is still down',
    remote(refuses(), failedDials(3, 3)),
    'broken unreachable',
    'error disconnected',
    'error probe-failed',
  ],
  [
    'an outage that is over',
    remote(answers, failedStart({ error: 'ECONNREFUSED', past: [{}] })),
    'mends failed',
    'warning disconnected',
  ],
  [
    'a 502 since the last call',
    remote(refuses('unknown'), logged({ workedAt: secondsAgo(9) })),
    'broken unreachable',
    'error probe-failed',
  ],
  ['a 502 before the last call', remote(refuses('unknown'), logged({ workedAt: secondsAgo(1) })), 'ok reachable'],
  [
    'a 502 before the agent connected',
    remote(refuses('unknown'), logged({ connectedAt: secondsAgo(1) })),
    'ok reachable',
  ],
  ['a certificate that only we do not trust', remote(refuses('tls'), logged()), 'ok reachable'],
  [
    'a failed call, and then a probe that works',
    remote(answers, failedCalls(1, 'ECONNREFUSED: Unable to connect')),
    'mends unreachable',
    'warning calls-failing',
  ],
  [
    'a lost session, and then a probe that works',
    remote(answers, failedCalls(1, 'No valid session ID')),
    'broken unreachable',
    'error calls-failing',
  ],
  [
    'a session that the client mended',
    remote(answers, {
      ...logged({ connectedAt: secondsAgo(1) }),
      recentEvents: [event('transport-error', { owner: `${AGENT_PID}@1` })],
    }),
    'ok reachable',
  ],
])('%s', (_, input, states, ...troubles) => {
  const { servers, findings } = judge(input);
  const [{ id, state, connections }] = servers;
  expect(connections.map((one) => `${one.mends ? 'mends' : one.state} ${state}`)).toEqual([states]);
  expect(connections[0].next !== undefined).toBe(connections[0].state === 'unverified');
  const own = findings.filter(({ serverId, severity }) => serverId === id && severity !== 'info');
  expect(own.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual(troubles);
});

test('each agent has its own verdict', () => {
  const other = connection({ listFailure: { at: secondsAgo(9), text: 'no' } }, { process: { pid: 9 } });
  const [server] = judge(remote(answers, { connections: [connection(), other] })).servers;
  expect(server.connections).toMatchObject([
    { agentPid: AGENT_PID, state: 'ok' },
    { agentPid: 9, state: 'broken', since: ago(9) },
  ]);
});

test('a headless agent is not told to type a command', () => {
  const input = direct(logged({ failures: { count: 2, at: secondsAgo(1) } }, { mode: 'headless' }));
  expect(judge(input).findings[0]).toMatchObject({ rule: 'calls-failing', fix: 'Restart the agent.' });
});

test('a server that exits on the first server/discover of Copilot CLI is to be wrapped', () => {
  const start = failedStart({ error: 'connection closed: discover response' });
  const input = direct({ adapter: client({ accepts: copilotAccepts }), ...start, server: { instances: [] } });
  expect(judge(input).findings[0].fix).toContain('mcptether fix hub --wrap');
});
