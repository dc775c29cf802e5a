import {
  client,
  connection,
  secondsAgo,
  entry,
  event,
  http,
  hub,
  PROJECT,
  probe,
  registration,
  wrapper,
} from './support/observations.js';
import { error, info, testStep, warning } from './support/table.js';

const probed = (state, cause, { server, ...fields } = {}) =>
  hub({ server: { instances: [], probe: probe(state, { cause, message: 'it broke' }), ...server }, ...fields });
const remote = {
  entries: [entry({ launch: http() })],
  server: { registrations: [registration({ transport: 'http' })] },
};
const guessing = { adapter: client({ pathIsGuessed: true }) };
const after = (...recentEvents) => hub({ recentEvents });
const sourceIssue = (rule) =>
  hub({ sourceIssues: [{ rule, file: `${PROJECT}/hub.py`, line: 9, detail: 'catches only BrokenPipeError' }] });

const drilled = (...outcomes) => ({
  kind: 'drilled',
  trials: outcomes.map((outcome) => ({ trial: 'sigterm', outcome, detail: 'code 1' })),
});

testStep(5, {
  'calls-failing': [
    [
      'a call that never reached its tool',
      hub({ connections: [connection({ failures: { count: 1, at: secondsAgo(60), link: 'Not connected' } })] }),
      error('The last call failed for agent api, at 14:01: Not connected.', { fix: '/mcp reconnect hub' }),
    ],
    [
      'errors in a row through a wrapper',
      hub({
        wrappers: [
          wrapper({ evidence: { failures: { calls: 2, checks: 0, at: secondsAgo(60), message: 'no database' } } }),
        ],
      }),
      error('The last 2 calls failed for agent api, at 14:01: no database.', { fix: 'mcptether restart hub' }),
    ],
    [
      'one error, which may be an ordinary failure',
      hub({ connections: [connection({ failures: { count: 1, at: 1 } })] }),
    ],
  ],
  'probe-failed': [
    [
      'a stdio server that crashes',
      probed('failed', 'crashed', { lastProbe: { remedy: 'Mend it.' } }),
      error('Listing its tools failed: it broke.', { cause: 'crashed', fix: 'Mend it.' }),
    ],
    ['a remote server', probed('failed', 'tls', remote), error('Its tools could not be listed: it broke.')],
    [
      'a stdio server that shadows a remote entry',
      probed('failed', 'crashed', {
        server: { registrations: [registration(), registration({ state: 'shadowed', transport: 'http' })] },
      }),
      error('Listing its tools failed'),
    ],
    ['an interpreter that is missing', probed('failed', 'missing-command'), error('it broke')],
    ['an interpreter missing from a guessed PATH', probed('failed', 'missing-command', guessing), warning('it broke')],
    ['a crash under a guessed PATH', probed('failed', 'crashed', guessing), error('it broke')],
    ['a missing command, which has its own rule', probed('failed', 'crashed', { missingCommand: { word: 'uvx' } })],
    ['a server that needs a login', probed('needs-login', 'login-needed', remote)],
    ['a probe that was skipped', probed('skipped')],
  ],
  'transport-error': [
    [
      "an error in the client's log",
      after(event('transport-error', { cause: 'protocol', remedy: 'Mend it.' })),
      warning('At 14:01: something broke.', { cause: 'protocol', fix: 'Mend it.' }),
    ],
    [
      'several errors, by the latest',
      after(event('transport-error'), event('oversize', { count: 3, message: 'too large' }), event('started')),
      warning('3 times, last at 14:01: too large.', { fix: 'mcptether drill' }),
    ],
    ['a death by a broken pipe', after(event('exited', { cause: 'broken-pipe' })), warning('something broke')],
    ['a death by a reset', after(event('exited', { cause: 'connection-reset' })), warning('something broke')],
    [
      'an error before a call that worked',
      hub({ recentEvents: [event('oversize')], wrappers: [wrapper({ evidence: { workedAt: secondsAgo(1) } })] }),
    ],
    ['a failed start that was recovered from', hub({ recentEvents: [event('start-failed')], wrappers: [wrapper()] })],
    ['an ordinary crash', after(event('exited', { cause: 'crashed' }))],
  ],
  'stdout-noise': [
    [
      'a banner that a probe saw',
      hub({ server: { instances: [] }, lastProbe: { noise: ['Ready!'] }, recentEvents: [event('stdout-noise')] }),
      warning('which carries the protocol: "Ready!".', { cause: 'stdout-noise', fix: 'stderr' }),
    ],
    [
      'text that a client saw',
      after(event('stdout-noise', { source: 'client-log' })),
      warning('At 14:01: something broke.'),
    ],
    [
      'text that a wrapper keeps from its client',
      hub({ recentEvents: [event('stdout-noise')], wrappers: [wrapper()] }),
      info('At 14:01'),
    ],
    ['other events', after(event('transport-error'))],
  ],
  'drill-failed': [
    [
      'each trial that is not clean',
      hub({ drill: drilled('clean', 'crashed', 'orphan') }),
      error('ended as crashed: code 1.', { fix: 'code 0', line: 12 }),
      error('ended as orphan', { fix: 'SIGTERM' }),
    ],
    ['a clean drill', hub({ drill: drilled('clean') })],
  ],
  'unhandled-disconnect': [
    [
      'a handler for one error of the two',
      sourceIssue('unhandled-disconnect'),
      info('hub.py:9 catches only BrokenPipeError.', { file: `${PROJECT}/hub.py`, fix: 'ConnectionError' }),
    ],
    ['another issue in the source', sourceIssue('hard-exit')],
  ],
});
