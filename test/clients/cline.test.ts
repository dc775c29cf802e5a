import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { look } from './support/look.js';

const FILE = 'settings/cline_mcp_settings.json';
const USUAL = `~/.cline/data/${FILE}`;
const url = 'http://127.0.0.1:9/mcp';
const entry = (mark, rest?) => ({ command: 'node', args: [mark], ...rest });

test('each override beats the more general ones', () => {
  const box = scratch();
  const overrides = [
    ['CLINE_DIR', '~/a', `~/a/data/${FILE}`],
    ['CLINE_DATA_DIR', '~/b', `~/b/${FILE}`],
    ['CLINE_MCP_SETTINGS_PATH', '~/c.json', '~/c.json'],
  ];
  const env = {};
  for (const [variable, value, file] of overrides) {
    env[variable] = box.path(value);
    box.write(file, { mcpServers: { hub: entry(variable) } });
    expect(look(box, { env }).winner('hub').launch.args).toEqual([variable]);
  }
  const argv = ['cline', '--data-dir', box.path('~/b')];
  expect(look(box, { client: 'cline', argv }).winner('hub').launch.args).toEqual(['CLINE_DATA_DIR']);
});

test.each([
  [{ url }, 'sse'],
  [{ url, type: 'streamableHttp' }, 'http'],
  [{ url, transportType: 'http' }, 'http'],
  [{ transport: { type: 'streamableHttp', url } }, 'http'],
  [{ transport: { type: 'sse', url } }, 'sse'],
  [{ transport: { type: 'stdio', ...entry('hub') } }, 'stdio'],
])('%j is %s, and its timeout is in seconds', (hub, transport) => {
  const box = scratch();
  box.write(USUAL, { mcpServers: { hub: { ...hub, timeout: 45 } } });
  const seen = look(box);
  expect(seen.winner('hub')).toMatchObject({ launch: { transport }, limits: { connect: { ms: 45_000 } } });
  expect(seen.said).toEqual([]);
});

test.each([{ type: 'http', url }, { transport: entry('untyped') }, entry('x', { disabled: 'yes' })])(
  'the entry %j costs every server, and is the one that is named',
  (bad) => {
    const box = scratch();
    box.write(USUAL, { mcpServers: { bad, good: entry('good') } });
    const seen = look(box);
    expect(seen.states('good')).toEqual(['user invalid']);
    expect(seen.said).toEqual(seen.server('bad').entries[0].issues);
    expect(seen.said).toMatchObject([{ rule: 'entry-invalid' }]);
  },
);

test('the extension expands ${env:NAME}, and a running CLI does not', () => {
  const box = scratch();
  box.write(USUAL, { mcpServers: { hub: entry('${env:TEAM}') } });
  const env = { TEAM: 'blue' };
  expect(look(box, { env }).winner('hub')).toMatchObject({
    launch: { args: ['blue'] },
    issues: [{ severity: 'info' }],
  });
  expect(look(box, { env, client: 'cline', argv: ['cline'] }).winner('hub')).toMatchObject({
    launch: { args: ['${env:TEAM}'] },
    issues: [{ rule: 'variable-unset' }],
  });
});
