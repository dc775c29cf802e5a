import {
  client,
  entry,
  HOME,
  hub,
  observations,
  PROJECT,
  projectEntry,
  secondsAgo,
  stdio,
} from './support/observations.js';
import { error, info, testStep, warning } from './support/table.js';

const issue = (rule, fields = {}) => ({ rule, message: 'has a mistake.', fix: 'Correct it.', ...fields });
const fileIssue = (fields) =>
  observations({ issues: [issue('config-unreadable', { file: `${PROJECT}/.mcp.json`, ...fields })] });
const entryWith = (rule, fields = {}) =>
  hub({ entries: [entry({ issues: [issue(rule)], ...fields })], server: { instances: [] } });

function readByTwoClients(input) {
  const [{ registered }] = input.servers;
  registered.configs.push({ ...registered.main, adapter: client({ id: 'vscode' }) });
  return input;
}

const requiring = (name) => ({ required: [{ name, by: '--server' }] });
const removedEntry = { at: secondsAgo(60), file: `${HOME}/.claude.json` };
const missing = (word, command = {}, fields = {}) =>
  hub({ missingCommand: { word, wrapper: false, ...command }, server: { instances: [] }, ...fields });
const inOurShell = { pathInOurShell: '/opt/bin/uvx' };
const guessing = client({ id: 'claude-desktop', pathIsGuessed: true });
const belongs = { file: `${HOME}/.claude.json`, path: ['mcpServers', 'hub'] };
const ignored = (fields) => hub({ entries: [projectEntry({ state: 'ignored', ...fields })] });

testStep(1, {
  'config-unreadable': [
    [
      'a mistake on a line',
      fileIssue({ line: 4, column: 7 }),
      error('.mcp.json:4:7 has a mistake.', { server: null, line: 4, fix: 'Correct it.' }),
    ],
    ['a whole file', fileIssue({}), error('.mcp.json: has a mistake.')],
    ['unconfirmed client behaviour', fileIssue({ severity: 'warning' }), warning('has a mistake')],
    ['files that read well', hub()],
  ],
  'entry-invalid': [
    [
      'an entry that the client skips',
      entryWith('entry-invalid', { state: 'invalid' }),
      error('~/.claude.json:12 has a mistake.', { server: 'hub', file: `${HOME}/.claude.json`, line: 12 }),
    ],
    [
      'an entry that two clients skip, once',
      readByTwoClients(entryWith('entry-invalid', { state: 'invalid' })),
      error('has a mistake'),
    ],
    ['an entry that is turned off', entryWith('entry-invalid', { state: 'disabled' })],
  ],
  'variable-unset': [
    ['the entry that runs', entryWith('variable-unset'), warning('has a mistake')],
    ['an entry that the winner overwrites', entryWith('variable-unset', { state: 'shadowed', merged: true })],
  ],
  'entry-suspect': [
    ['the entry that runs', entryWith('entry-suspect'), warning('has a mistake')],
    [
      'an entry that is merged into the winner',
      entryWith('entry-suspect', { state: 'shadowed', merged: true }),
      warning('has a mistake'),
    ],
    ['a shadowed entry', entryWith('entry-suspect', { state: 'shadowed' })],
  ],
  'not-registered': [
    [
      'a required name with no entry',
      hub({}, requiring('db')),
      error('--server asks for "db", but no client has an entry', { server: 'db', serverId: null }),
    ],
    [
      'a name that is required twice, once',
      hub({}, { required: [...requiring('db').required, { name: 'db', by: 'the baseline' }] }),
      error('asks for "db"'),
    ],
    [
      'a required entry that is turned off',
      hub({ entries: [entry({ state: 'disabled' })] }, requiring('hub')),
      error('~/.claude.json:12 is disabled', { serverId: 'id:hub', fix: 'Register it' }),
    ],
    [
      'a required entry that awaits approval',
      hub({ entries: [projectEntry({ state: 'unapproved' })] }, requiring('hub')),
      error('is unapproved', { fix: '--trust-project' }),
    ],
    [
      'an entry removed under a running instance',
      hub({ entries: [], removedEntry }),
      error('from ~/.claude.json at 14:01, so the next session will not have it.'),
    ],
    [
      'a required entry that was removed, once',
      hub({ entries: [], removedEntry, server: { instances: [] } }, requiring('hub')),
      error('at 14:01.'),
    ],
    ['a required server that is registered', hub({}, requiring('hub'))],
    ['a server that is off and not required', hub({ entries: [entry({ state: 'disabled' })] })],
  ],
  'command-not-found': [
    [
      'a name that is on no PATH',
      missing('uvx'),
      error('uvx is not on the PATH that Claude Code gives it', { cause: 'missing-command', fix: 'Install it' }),
    ],
    ['a name on our PATH only', missing('uvx', inOurShell), error('not on the PATH', { fix: '/opt/bin/uvx' })],
    ['a guessed PATH', missing('uvx', inOurShell, { adapter: guessing }), warning('is reported to give it')],
    ['a guessed PATH, when we lack it too', missing('uvx', {}, { adapter: guessing }), error('gives it')],
    [
      'a PATH that the entry sets',
      missing('uvx', inOurShell, { adapter: guessing, entries: [entry({ launch: stdio({ env: { PATH: '/bin' } }) })] }),
      error('gives it'),
    ],
    ['a path', missing('/opt/hub'), error('/opt/hub does not exist, or is not executable')],
    ['a tilde', missing('~/bin/hub'), error('does not expand the ~')],
    ['spaces round it', missing('node '), error('has spaces round it', { fix: 'write "node"' })],
    ['a whole command line', missing('npx -y hub'), error('holds a whole command line', { fix: '"args"' })],
    ['a secret in the command', missing('hub k3y-9f8e7d', {}, { secrets: ['k3y-9f8e7d'] }), error('"hub •••"')],
    ['a wrapper', missing('mcptether', { wrapper: true }), error('Its wrapper', { fix: 'mcptether fix hub' })],
    ['an entry that does not run', missing('uvx', {}, { entries: [entry({ state: 'disabled' })] })],
    ['a command that exists', hub()],
  ],
  'ignored-location': [
    [
      'an entry that fix can move',
      ignored({ belongs, reason: 'wrong key' }),
      warning('.mcp.json:3 does nothing: wrong key.', {
        fix: 'It belongs under mcpServers in ~/.claude.json; mcptether fix moves it.',
      }),
    ],
    [
      'an entry that fix must not move',
      ignored({ belongs, locked: 'managed' }),
      warning('Claude Code does not read servers here', { fix: 'in ~/.claude.json.' }),
    ],
    ['an entry with no known right place', ignored({}), warning('does nothing', { fix: 'Move it to a file' })],
    ['a shadowed entry', hub({ entries: [projectEntry(), entry({ state: 'shadowed' })] })],
  ],
  unapproved: [
    [
      "a project's entry that awaits approval",
      hub({ entries: [projectEntry({ state: 'unapproved' })] }),
      info('.mcp.json:3 is waiting: not approved yet', { fix: '--trust-project' }),
    ],
    ['an approved entry', hub({ entries: [projectEntry()] })],
    ['a rejected entry', hub({ entries: [projectEntry({ state: 'disabled' })] })],
  ],
});
