import {
  client,
  entry,
  http,
  hub,
  missingInstance,
  observations,
  observed,
  PROJECT,
  projectEntry,
} from './support/observations.js';
import { error, info, testStep } from './support/table.js';

/** A project's entry wins over the user's. */
const over = (winner, loser, fields = {}) =>
  hub({ entries: [projectEntry(winner), entry({ state: 'shadowed', ...loser })], ...fields });
const direct = { supervisor: 'none' };
const looped = { supervisor: 'shell-loop' };

/** VS Code runs the project's entry, and also sees the user's entry, which is in Claude Code's file. */
function seenByVsCode(claudeEntries, name = 'hub') {
  const entries = [projectEntry(), entry({ state: 'shadowed' })];
  const vscode = observed({ adapter: client({ id: 'vscode' }), entries, server: { id: 'vscode' } });
  return observations({ servers: [vscode, observed({ name, entries: claudeEntries })] });
}

testStep(2, {
  'supervisor-bypassed': [
    [
      'a direct entry over a wrapped one',
      over(direct, {}),
      error(
        'The project entry (.mcp.json:3) starts the server directly and hides the user entry (~/.claude.json:12), which is wrapped in mcptether, so nothing restarts it after a crash.',
        { file: `${PROJECT}/.mcp.json`, line: 3, fix: 'mcptether fix hub' },
      ),
    ],
    ['a direct entry over a restart loop', over(direct, looped), error('which is under a restart script')],
    ['a restart loop over a wrapped entry', over(looped, {}), error('starts the server in a shell loop')],
    ['layers that merge', over(direct, { merged: true }), error('and overwrites the user entry')],
    [
      'a server that has died of it',
      over(direct, {}, { missingInstances: [missingInstance()] }),
      error('so the crash at 14:01 was final'),
    ],
    ['a wrapped entry over a direct one', over({}, direct)],
    ['two wrapped entries', over({}, {})],
    ['two direct entries', over(direct, direct)],
    ['a wrapped entry that is turned off', over(direct, { state: 'disabled' })],
    ['a remote winner', over({ ...direct, launch: http() }, {})],
  ],
  'scope-conflict': [
    [
      'a shadowed entry',
      over({}, {}),
      info('2 times: the project entry (.mcp.json:3) wins; the user entry (~/.claude.json:12) is shadowed.', {
        line: 3,
        fix: 'mcptether fix hub --keep ',
      }),
    ],
    ['an entry in an ignored place', over({}, { state: 'ignored' }), info('is ignored')],
    ['two entries of which neither runs', over({ state: 'unapproved' }, { state: 'ignored' }), info('none wins')],
    [
      "another client's entry that it does not run",
      seenByVsCode([entry({ state: 'shadowed' })]),
      info('2 times', { serverId: 'vscode' }),
    ],
    ['an entry that another client runs under another name', seenByVsCode([entry()], 'db'), info('2 times')],
    ['an entry that another client runs', seenByVsCode([entry()])],
    ['one entry', hub()],
    ['a second entry that is turned off', over({}, { state: 'disabled' })],
    ['a second entry that is invalid', over({}, { state: 'invalid' })],
  ],
});
