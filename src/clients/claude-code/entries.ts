// How Claude Code reads one entry: its fields and its variables.
import { CLIENT_TITLES } from '../../model/client.js';
import type { Environment } from '../../model/host.js';
import { type FieldReader, ignoredSwitchIssue, readFieldsAs, UNKNOWN_TYPE, writtenLaunch } from '../shared/fields.js';
import type { LaunchDialect } from '../shared/invocation.js';
import { expandBraced, formatBraced } from '../shared/references.js';

const TRANSPORTS = new Map<unknown, 'stdio' | 'http' | 'sse'>([
  [undefined, 'stdio'],
  ['stdio', 'stdio'],
  ['http', 'http'],
  ['streamable-http', 'http'],
  ['sse', 'sse'],
]);

/** Types that the client accepts and that we cannot probe. */
const OTHER_TYPES = new Set<unknown>(['ws', 'sdk']);

const TITLE = CLIENT_TITLES['claude-code'];
const NO_OFF_SWITCH = ignoredSwitchIssue(TITLE, '"disabled": true', 'Disable it in /mcp, or remove the entry.');

export const readFields: FieldReader = (raw) => {
  if (OTHER_TYPES.has(raw.type)) return {};
  const transport = TRANSPORTS.get(raw.type);
  const issues = raw.disabled === true ? [NO_OFF_SWITCH] : [];
  if (transport === undefined)
    return { written: writtenLaunch(raw, raw.url ? 'http' : 'stdio'), mistake: UNKNOWN_TYPE };
  if (raw.type === undefined && raw.command === undefined && raw.url !== undefined) {
    return {
      written: writtenLaunch(raw, 'http'),
      mistake: { message: 'it has a "url" but no "type"', fix: 'Add "type": "http".' },
    };
  }
  return { ...readFieldsAs(raw, transport), issues };
};

export function dialectOf(variables: Environment, project: string): LaunchDialect {
  return {
    title: TITLE,
    variables,
    expand: expandBraced,
    formatReference: formatBraced,
    inherited: { ...variables, CLAUDECODE: '1', CLAUDE_PROJECT_DIR: project },
    headerCommand: {
      field: 'headersHelper',
      env: (server, url) => ({ CLAUDE_CODE_MCP_SERVER_NAME: server, CLAUDE_CODE_MCP_SERVER_URL: url }),
    },
    // A `cwd` in the entry is ignored.
    cwd: project,
  };
}
