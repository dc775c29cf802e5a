// A reference to a variable in a spelling that the client does not expand, and the spelling that is advised instead.
import { stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { look } from './support/look.js';

const split = (env) => ({ command: 'node', env });
const CLIENTS = {
  'claude-code': ['~/.claude.json', (env) => ({ mcpServers: { hub: split(env) } })],
  'claude-desktop': ['~/.config/Claude/claude_desktop_config.json', (env) => ({ mcpServers: { hub: split(env) } })],
  cursor: ['~/.cursor/mcp.json', (env) => ({ mcpServers: { hub: split(env) } })],
  vscode: ['~/.config/Code/User/mcp.json', (env) => ({ servers: { hub: split(env) } })],
  codex: ['~/.codex/config.toml', (env) => stringify({ mcp_servers: { hub: split(env) } })],
  'gemini-cli': ['~/.gemini/settings.json', (env) => ({ mcpServers: { hub: split(env) } })],
  opencode: [
    '~/.config/opencode/opencode.json',
    (environment) => ({ mcp: { hub: { type: 'local', command: ['node'], environment } } }),
  ],
  'copilot-cli': ['~/.copilot/mcp-config.json', (env) => ({ mcpServers: { hub: split(env) } })],
};

const SPELLINGS = [
  '${S3_KEY}',
  '$S3_KEY',
  '${env:S3_KEY}',
  '{env:S3_KEY}',
  '${process.env.S3_KEY}',
  '${process.env["S3_KEY"]}',
  'process.env.S3_KEY',
  '${env.S3_KEY}',
  '${{ secrets.S3_KEY }}',
  '${ S3_KEY }',
  '${localEnv:S3_KEY}',
  '$env:S3_KEY',
  '${S3_KEY-fallback}',
  '${S3_KEY:?missing}',
];

describe.each(Object.entries(CLIENTS))('%s', (client, [file, config]) => {
  function read(written) {
    const box = scratch();
    box.write(file, config({ VALUE: written }));
    const { issues, launch } = look(box, { client, trust: true, env: { S3_KEY: 'the-value' } }).winner('hub');
    return { issues: issues.filter(({ rule }) => rule === 'variable-unset'), value: launch.env.VALUE };
  }

  test.each(SPELLINGS)('%s gives the value, or a finding whose advice does', (written) => {
    const { issues, value } = read(written);
    if (value === 'the-value') return expect(issues).toEqual([]);
    expect(issues).toHaveLength(1);
    expect(issues[0].message).not.toContain('fallback');
    const [, advised] = /^Write (?:(\S+)\.$|the value itself)/.exec(issues[0].fix);
    expect(read(advised ?? 'the-value')).toEqual({ issues: [], value: 'the-value' });
  });

  test.each(['pa$$WORD9', '$2b$10$AbCdEf', '$AB12CD', 'costs $5'])('%s is no reference', (written) => {
    expect(read(written).issues).toEqual([]);
  });
});

test('Claude Code passes on a bare variable in a path as it is written', () => {
  const box = scratch();
  box.write('~/.claude.json', CLIENTS['claude-code'][1]({ PATH: '/opt/bin:$PATH', DATA: '$HOME/data' }));
  expect(look(box).said.map(({ fix }) => fix)).toEqual(['Write ${PATH}.', 'Write ${HOME}.']);
});
