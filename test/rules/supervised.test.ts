import {
  AGENT_PID,
  agent,
  client,
  connection,
  entry,
  event,
  http,
  hub,
  instance,
  missingInstance,
  PROJECT,
  probe,
  secondsAgo,
  wrapper,
} from './support/observations.js';
import { error, info, testStep, warning } from './support/table.js';

const running = (...instances) => ({ server: { instances: instances.map(instance) } });
const direct = { entries: [entry({ supervisor: 'none' })], ...running({ supervisor: 'none' }) };
const looped = { entries: [entry({ supervisor: 'shell-loop' })], ...running({ supervisor: 'shell-loop' }) };
const remote = { entries: [entry({ launch: http(), supervisor: 'none' })] };

const lost = (missing = {}, fields = {}) => hub({ missingInstances: [missingInstance(missing)], ...fields });
const failed = (logged, fields = {}) => lost({ kind: 'failed' }, { connections: [connection(logged)], ...fields });
const unknownClient = { adapter: client({ afterDeath: () => 'unknown' }) };

const ended = (fields = {}) => hub({ endedByProbe: [{ at: secondsAgo(60), pid: 77, agentPid: AGENT_PID, ...fields }] });
const deathsAt = (...ages) => ages.map((age) => event('exited', { at: secondsAgo(age) }));
const stalled = (logged, fields = {}) =>
  hub({ connections: [connection({ stall: { at: secondsAgo(5), text: 'search is slow' }, ...logged })], ...fields });
const hung = running({ state: 'unresponsive' });
const sourceIssue = (rule) =>
  hub({ sourceIssues: [{ rule, file: `${PROJECT}/hub.py`, line: 9, detail: 'calls os._exit' }] });

testStep(4, {
  disconnected: [
    [
      'a death under an agent that will not restart it',
      lost({}, direct),
      error('Its process ended at 14:01 while agent api is still running and will not start it again.', {
        fix: 'Run /mcp reconnect hub. To survive the next crash: mcptether fix hub --wrap',
      }),
    ],
    ['a wrapped server, without advice to wrap it', lost(), { severity: 'error', fix: 'Run /mcp reconnect hub.' }],
    ['an agent that restarts it', lost({ agent: agent({ mode: 'headless' }) }), warning('again on the next call')],
    ['a client whose behaviour is not known', lost({}, unknownClient), warning('may have lost its tools')],
    ['an agent that is not recognised', lost({ agent: undefined, agentPid: 9 }), warning('agent pid 9 ')],
    ['a death long ago', lost({ at: secondsAgo(3600) }), error('at 13:02')],
    [
      'a death before the monitor started',
      lost({ at: undefined }, { connections: [connection({ heardAt: secondsAgo(600) })] }),
      error('some time after 13:52'),
    ],
    ['servers that died together', lost({}, { diedWith: () => ['db'] }), error(', together with db,')],
    ['servers with one command', lost({ sameCommandServers: ['hub', 'hub2'] }), error('One of hub, hub2,')],
    [
      'a failed start',
      failed({ error: 'spawn uvx ENOENT' }),
      error('Agent api could not start it at 14:01: command cannot be started', {
        cause: 'missing-command',
        fix: 'Install uvx',
      }),
    ],
    [
      'a failed start with a secret in its error',
      failed({ error: 'refused k3y-9f8e7d' }, { secrets: ['k3y-9f8e7d'] }),
      error(': refused •••.', { cause: 'unknown' }),
    ],
    [
      'a port that an orphan holds',
      failed({ stderr: 'Error: listen EADDRINUSE :::9000' }, running({ pid: 77, state: 'orphan' })),
      error('port or lock held', { fix: 'process 77, with mcptether fix hub --end-orphans' }),
    ],
    [
      'a remote server that answers our probe',
      failed({ error: 'ECONNREFUSED' }, { ...remote, ...running() }),
      error('could not reach', { fix: 'It answers now, but the client does not try again.' }),
    ],
    [
      'a remote server that refuses us too',
      failed({ error: 'ECONNREFUSED' }, { ...remote, server: { instances: [], probe: probe('failed') } }),
      error('could not reach', { cause: 'connection-refused' }),
    ],
    ['an old death that the client may have meant', lost({ at: secondsAgo(601) }, unknownClient)],
    ['a server that is starting', lost({ kind: 'starting' })],
    ['processes that cannot be matched', lost({ kind: 'unclear' })],
  ],
  'ended-by-probe': [
    [
      'an instance that ended during a probe',
      ended(),
      error('at 14:01, and process 77 of agent api then ended.', { fix: 'It will not be probed again' }),
    ],
    ['one that could not be stored', ended({ saveError: 'disk full' }), error('caused this', { fix: 'disk full' })],
    ['a death with no probe', lost()],
  ],
  'crash-loop': [
    [
      'five deaths in exactly a minute',
      hub({
        deaths: [...deathsAt(60, 45, 30, 15), event('exited', { at: secondsAgo(0), cause: 'tls', remedy: 'Do.' })],
      }),
      error('5 times or more within a minute, last at 14:02: something broke.', { cause: 'tls', fix: 'Do.' }),
    ],
    ['a burst that has since slowed', hub({ deaths: deathsAt(304, 303, 302, 301, 300, 5) }), error('within a minute')],
    ['five failed starts in a row', hub({ wrappers: [wrapper({ failedStarts: 5 })] }), error('start 5 times in a row')],
    [
      'five failed connections of a wrapped remote server',
      hub({
        isRemote: true,
        wrappers: [wrapper({ failedStarts: 5 })],
      }),
      error('could not be reached 5 times in a row'),
    ],
    ['four deaths in a minute', hub({ deaths: deathsAt(4, 3, 2, 1) })],
    ['five deaths in just over a minute', hub({ deaths: deathsAt(61, 45, 30, 15, 0) })],
    [
      'five agents that each lose it once',
      hub({ deaths: deathsAt(5, 4, 3, 2, 1).map((death, index) => ({ ...death, owner: `agent-${index}` })) }),
    ],
    ['four failed starts', hub({ wrappers: [wrapper({ failedStarts: 4 })] })],
  ],
  'reload-failed': [
    [
      'a save that does not start',
      hub({ wrappers: [wrapper({ reloadError: 'crashed, at /app/hub.js:7' })] }),
      warning('/app/hub.js:7'),
    ],
    ['a wrapper with no such error', hub({ wrappers: [wrapper()] })],
  ],
  unresponsive: [
    [
      'a wrapped server that does not answer',
      hub({ ...hung, wrappers: [wrapper({ calls: { inFlight: 2 } })] }),
      error('not answered since 14:00, with 2 calls in flight', { cause: 'hung', fix: 'mcptether restart hub' }),
    ],
    [
      'a wrapper that does not answer',
      hub({ ...hung, wrappers: [wrapper({}, { answering: false })] }),
      error('Its wrapper, process 4200, does not answer.'),
    ],
    [
      "a stopped process, beside another agent's wrapper",
      hub({ ...hung, wrappers: [wrapper({}, { pid: 9 })] }),
      error('tree of 4200 is stopped', { fix: 'kill -CONT' }),
    ],
    ['a stopped process whose calls time out, once', stalled({ timeouts: 2 }, hung), error('is stopped')],
    [
      'two time-outs in a row',
      stalled({ timeouts: 2 }),
      error('2 calls in a row timed out for agent api: search is slow.', { fix: '/mcp reconnect hub' }),
    ],
    [
      'time-outs of a wrapped server',
      stalled({ timeouts: 2 }, { wrappers: [wrapper()] }),
      error('timed out', { fix: 'mcptether restart hub' }),
    ],
    ['a long call', stalled({ reminders: 3 }), warning('A call is hanging')],
    ['a long call after a time-out', stalled({ reminders: 3, timeouts: 1 }), error('timed out')],
    ['one time-out', stalled({ timeouts: 1 }), error('The last call timed out', { fix: 'only slow' })],
    ['a slow call', stalled({ reminders: 2 })],
    ['an old reminder', stalled({ reminders: 3, stall: { at: secondsAgo(601), text: 'slow' } })],
    ['a connection that has ended', stalled({ timeouts: 2, state: 'dropped' })],
    ['time-outs of a dead server', stalled({ timeouts: 2 }, { missingInstances: [missingInstance()] })],
  ],
  'naive-restart-loop': [
    ['a shell loop', hub(looped), warning('restarts it in a shell loop', { line: 12, fix: 'fix hub --wrap' })],
    ['a loop around our wrapper', hub({ ...looped, ...running({}) })],
    ['a loop that is shadowed', hub({ entries: [entry(), entry({ state: 'shadowed', supervisor: 'shell-loop' })] })],
    ['a direct entry', hub(direct)],
  ],
  'wrapper-unseen': [
    ['a wrapper with no journal', hub({ unseenWrappers: [4200] }), warning('process 4200', { fix: 'writable' })],
    ['one that has its journal', hub({ wrappers: [wrapper()] })],
  ],
  orphan: [
    [
      'instances whose agent has ended',
      hub(running({ pid: 7, state: 'orphan', agentPid: null }, { pid: 8, state: 'orphan', agentPid: null })),
      warning('2 instances (7, 8) outlived the agent that started them.', { fix: 'fix hub --end-orphans' }),
    ],
    [
      'an abandoned instance, apart from one with no agent',
      hub(running({ pid: 7, state: 'orphan' }, { pid: 8, state: 'orphan', agentPid: null }, {})),
      warning('Agent api reconnected and abandoned 1 instance (7)'),
      warning('1 instance (8) outlived'),
    ],
    ['a listener with no agent', hub(running({ agentPid: null }))],
  ],
  unsupervised: [
    ['a direct entry', hub(direct), info('~/.claude.json:12 starts it directly', { fix: 'fix hub --wrap' })],
    ['a direct entry that is not running', hub({ ...direct, ...running() }), info('starts it directly')],
    ['a wrapper left from an older entry', hub({ ...direct, ...running({ outdated: true }) }), info('directly')],
    ['one unwrapped instance of two', hub({ ...direct, ...running({}, { supervisor: 'none' }) }), info('directly')],
    [
      'a local listener that nothing restarts',
      hub({ ...remote, ...running({ supervisor: 'none', agentPid: null }) }, { serviceManager: 'systemd' }),
      info('Process 4200 listens for it', { fix: 'systemd' }),
    ],
    [
      'such a listener on a Mac',
      hub({ ...remote, ...running({ supervisor: 'none', agentPid: null }) }, { serviceManager: 'launchd' }),
      info('Process 4200 listens for it', { fix: 'a launchd job' }),
    ],
    ['a wrapped entry that is not running', hub(running())],
    ['a script that starts our wrapper', hub({ ...direct, ...running({}) })],
    ['a shell loop, which has its own rule', hub(looped)],
    ['a listener under systemd', hub({ ...remote, ...running({ supervisor: 'systemd', agentPid: null }) })],
    ['a server on another machine', hub({ ...remote, ...running() })],
    ['an entry that is turned off', hub({ ...direct, entries: [entry({ state: 'disabled', supervisor: 'none' })] })],
  ],
  'hard-exit': [
    ['os._exit', sourceIssue('hard-exit'), info('hub.py:9 calls os._exit.', { line: 9, fix: 'sys.exit' })],
    ['another issue in the source', sourceIssue('unhandled-disconnect')],
  ],
});
