// The rows of step 3 for the rules on what a client accepts.
import { accepts as codexAccepts } from '../../../src/clients/codex/accepts.js';
import { accepts as copilotAccepts } from '../../../src/clients/copilot-cli/accepts.js';
import { UNCONFIRMED_CLIENT } from '../../../src/clients/shared/typescript-sdk.js';
import { client, connection, entry, hub, secondsAgo } from './observations.js';
import { error, info, warning } from './table.js';

const codex = client({ id: 'codex', accepts: codexAccepts, reconnect: () => 'start a new session' });
const refused = (id, kind = 'version') => ({ refusals: [{ client: id, kind, reason: 'it is odd', fix: 'Mend it.' }] });
const wrapping = (evidence) => ({ wrappers: [{ pid: 7, answering: true, status: { evidence } }] });
const changed = (seconds, added = ['extra'], removed = []) =>
  wrapping({ tools: { names: [], changed: { at: secondsAgo(seconds), added, removed } } });

const slow = { audit: { startMs: 4000 } };
function headless(fields) {
  const one = connection(fields);
  return { ...slow, connections: [{ ...one, agent: { ...one.agent, mode: 'headless' } }] };
}

export const ACCEPTANCE_ROWS = {
  'server-refused': [
    ['a refusal', hub({ audit: refused('claude-code') }), error('Claude Code takes none of its tools: it is odd.')],
    [
      'a refusal that is not confirmed',
      hub({ adapter: client({ id: 'cursor', accepts: UNCONFIRMED_CLIENT }), audit: refused('cursor') }),
      warning('Cursor may take none'),
    ],
    ['a list that was cut short, which is a failed probe', hub({ audit: refused('claude-code', 'pages') })],
  ],
  'stale-tool-list': [
    [
      'a client that never lists again',
      hub({ adapter: codex, ...changed(1, ['extra'], ['old']) }),
      warning('lacks 1 new tool (extra) and is still offered 1 removed tool (old)', { fix: 'Start a new session.' }),
    ],
    ['a changed definition', hub({ adapter: codex, ...changed(1, []) }), warning('has outdated definitions')],
    ['a client that should have listed again long ago', hub(changed(60)), warning('Claude Code has not listed')],
    [
      'an idle client that lists at its next turn',
      hub({ adapter: client({ accepts: copilotAccepts }), ...changed(60) }),
    ],
    ['a client that is about to list again', hub(changed(1))],
  ],
  'misses-first-turn': [
    ['a slow start', hub(slow), info('It takes 4 s to start. A headless Claude Code waits about 2 s')],
    ['a slow start in production', hub(slow, { production: true }), warning('4 s')],
    ['a headless agent that has made no call', hub(headless()), warning('4 s')],
    ['a headless agent whose call worked', hub(headless({ workedAt: secondsAgo(1) })), info('4 s')],
    ['a call that worked through the wrapper', hub({ ...headless(), ...wrapping({ workedAt: 1 }) }), info('4 s')],
    ['a quick start', hub({ audit: { startMs: 1900 } })],
    ['an entry that the client waits for', hub({ ...slow, entries: [entry({ limits: {} })] })],
    ['a server that is refused anyway', hub({ audit: { ...slow.audit, ...refused('claude-code') } })],
  ],
};
