// Files as people save them, and the common mistakes, for every client that keeps its servers in JSON.
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { look } from './support/look.js';

const SCRIPT = '/srv/mes données/hub.js';
const split = (args, env) => ({ command: 'node', args, env });
const joined = (args, environment) => ({ type: 'local', command: ['node', ...args], environment });

const FORMS = {
  bom: (text) => `\ufeff${text}`,
  crlf: (text) => `\r\n${text.replaceAll('\n', '\r\n\r\n')}`,
  utf16: (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  latin1: (text) => Buffer.from(text, 'latin1'),
  comment: (text) => `// mine\n${text}`,
  comma: (text) => text.replace(/\n}$/, ',\n}'),
};

/** `says` is the severity of the finding for each form that raises one. */
const CLIENTS = [
  {
    client: 'claude-desktop',
    file: '~/.config/Claude/claude_desktop_config.json',
    says: { bom: 'warning', comment: 'error', comma: 'error' },
    number: 'entry-suspect',
  },
  {
    client: 'cursor',
    file: '~/.cursor/mcp.json',
    says: { bom: 'info', comment: 'info', comma: 'info', utf16: 'warning' },
    number: 'entry-suspect',
    spelt: '${env:KEY}',
  },
  { client: 'vscode', file: '~/.config/Code/User/mcp.json', key: 'servers', spelt: '${env:KEY}', expandsHome: true },
  {
    client: 'gemini-cli',
    file: '~/.gemini/settings.json',
    says: { bom: 'error', comma: 'error' },
    number: 'entry-invalid',
    spelt: '${KEY}',
  },
  {
    client: 'opencode',
    file: '~/.config/opencode/opencode.json',
    key: 'mcp',
    entry: joined,
    number: 'entry-invalid',
    spelt: '{env:KEY}',
  },
  { client: 'copilot-cli', file: '~/.copilot/mcp-config.json', number: 'entry-invalid', spelt: '${KEY}' },
];

describe.each(CLIENTS)(
  '$client',
  ({ client, file, key = 'mcpServers', entry = split, says, number, spelt, expandsHome }) => {
    function read(content) {
      const box = scratch();
      box.write(file, content);
      return look(box, { trust: true, env: { KEY: 'value' } });
    }

    test.each(Object.keys(FORMS))('%s gives the same server, and a finding only where the client minds', (form) => {
      const found = read(FORMS[form](JSON.stringify({ [key]: { hub: entry([SCRIPT]) } }, null, 2)));
      const severity = { utf16: 'error', latin1: 'warning', ...says }[form];
      expect(found.servers).toMatchObject([
        {
          adapter: { id: client },
          entries: [{ launch: { args: [SCRIPT] }, state: severity === 'error' ? 'invalid' : 'active' }],
        },
      ]);
      expect(found.said.map((issue) => issue.severity ?? 'error')).toEqual(severity ? [severity] : []);
    });

    test.each([
      'null',
      '[]',
      '3',
      `{"${key}": []}`,
      `{"${key}": {"hub": null}}`,
      `{"${key}": {"hub": {}}}`,
      `{"${key}": {"hub`,
    ])('%s is named, not thrown on', (text) => {
      const messages = read(text).said.map(({ message }) => message);
      expect(messages).toHaveLength(1);
      expect(messages[0]).not.toContain('could not be read');
    });

    test('servers under the wrong key are shown, with the right one', () => {
      const [ignored] = read({ mcp_servers: { hub: entry([]) } }).server('hub').entries;
      expect(ignored).toMatchObject({ state: 'ignored', belongs: { path: [key, 'hub'] }, locked: undefined });
    });

    test('a name written twice is named', () => {
      const one = JSON.stringify(entry([]));
      expect(read(`{"${key}": {"hub": ${one},\n"hub": ${one}}}`).said).toMatchObject([
        { message: expect.stringMatching(/twice.*line 2/) },
      ]);
    });

    test('a number in env is named where the client minds', () => {
      const { said } = read({ [key]: { hub: entry([], { PORT: 80 }) } });
      expect(said.map(({ rule }) => rule)).toEqual(number ? [number] : []);
    });

    test('a ~ is named unless the client expands it', () => {
      const { said } = read({ [key]: { hub: entry(['~/hub.js']) } });
      expect(said.map(({ fix }) => fix)).toEqual(expandsHome ? [] : ['Write the full path.']);
    });

    test.each(['${KEY}', '${env:KEY}', '{env:KEY}'])(
      '%s is expanded, or named as the syntax of another client',
      (reference) => {
        const found = read({ [key]: { hub: entry([], { A: reference }) } });
        const advice = spelt ? `Write ${spelt}.` : 'Write the value itself.';
        expect(found.winner('hub').launch.env.A === 'value').toBe(reference === spelt);
        expect(found.said.map(({ fix }) => fix)).toEqual(reference === spelt ? [] : [advice]);
      },
    );
  },
);

test.each([
  ['gemini-cli', '~/.gemini/settings.json'],
  ['copilot-cli', '~/.copilot/mcp-config.json'],
])('%s: a $ inside a password is never repeated as a variable', (client, file) => {
  const box = scratch();
  box.write(file, { mcpServers: { hub: split([], { A: 'pa$sword9', B: 'pa$SWORD' }) } });
  expect(JSON.stringify(look(box, { client, trust: true }).said)).not.toMatch(/sword/i);
});

test("OpenCode: another client's entry is named, and no repair may move it where it would stop the client", () => {
  const box = scratch();
  const mcp = { remote: { url: 'http://localhost:1', enabled: true } };
  box.write('~/.config/opencode/opencode.json', { mcp, mcpServers: { hub: split(['hub.js']) } });
  const found = look(box);
  expect(found.said).toMatchObject([
    { message: 'OpenCode skips this entry: it has no "type".', fix: 'Write "type": "remote".' },
  ]);
  expect(found.server('hub').entries).toMatchObject([{ state: 'ignored', locked: expect.stringContaining('refuse') }]);
});

test('OpenCode: a reference outside quotes and a bare switch are no mistakes', () => {
  const box = scratch();
  const hub = '{"type": "local", "command": ["node"], "timeout": {env:WAIT}}';
  box.write('~/.config/opencode/opencode.json', `{"mcp": {"hub": ${hub}, "theirs": {"enabled": false}}}`);
  const found = look(box);
  expect([found.states('hub'), found.states('theirs'), found.said]).toEqual([['user active'], ['user disabled'], []]);
});
