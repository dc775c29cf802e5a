// How Claude Code reads one entry: its fields and its variables.
import type { Environment } from '../../model/host.js';
import type { Slip } from '../adapter.js';
import type { FieldReader } from '../config-file.js';
import { commandMistake, tableMistake, writtenOf } from '../fields.js';
import type { Dialect } from '../invocation.js';

const TRANSPORTS = new Map<unknown, 'stdio' | 'http' | 'sse'>([
  [undefined, 'stdio'],
  ['stdio', 'stdio'],
  ['http', 'http'],
  ['streamable-http', 'http'],
  ['sse', 'sse'],
]);

/** Types that the client accepts and that we cannot probe. */
const OTHER_TYPES = new Set<unknown>(['ws', 'sdk']);

const NO_OFF_SWITCH: Slip = {
  rule: 'entry-suspect',
  severity: 'info',
  message: 'Claude Code ignores "disabled": true, so this server still runs.',
  fix: 'Disable it in /mcp, or remove the entry.',
};

export const readFields: FieldReader = (raw) => {
  if (OTHER_TYPES.has(raw.type)) return {};
  const transport = TRANSPORTS.get(raw.type);
  const slips = raw.disabled === true ? [NO_OFF_SWITCH] : [];
  if (transport === undefined) {
    const mistake = { message: 'its "type" is unknown', fix: 'Use "stdio", "http" or "sse".' };
    return { written: writtenOf(raw, raw.url ? 'http' : 'stdio'), mistake };
  }
  if (raw.type === undefined && raw.command === undefined && raw.url !== undefined) {
    return {
      written: writtenOf(raw, 'http'),
      mistake: { message: 'it has a "url" but no "type"', fix: 'Add "type": "http".' },
    };
  }
  const written = writtenOf(raw, transport);
  if (transport === 'stdio') return { written, slips, mistake: commandMistake(raw) ?? tableMistake(raw, 'env') };
  const noUrl = { message: 'it has no "url"', fix: 'Add the address of the server.' };
  return { written, slips, mistake: written ? tableMistake(raw, 'headers') : noUrl };
};

/** `${NAME}` and `${NAME:-default}` only. An unset one stays as it is, and an empty value beats the default. */
export function dialectOf(variables: Environment, project: string): Dialect {
  return {
    title: 'Claude Code',
    variables,
    expand: (text, lookup) =>
      text.replace(
        /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g,
        (reference: string, name: string, fallback?: string) =>
          lookup(name, fallback !== undefined) ?? fallback ?? reference,
      ),
    spell: (name) => `\${${name}}`,
    inherited: { ...variables, CLAUDECODE: '1', CLAUDE_PROJECT_DIR: project },
    // A `cwd` in the entry is ignored.
    cwd: project,
  };
}
