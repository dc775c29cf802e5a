// How Cline reads one entry.
import type { ConfigIssue } from '../../model/config-entry.js';
import { isSecretName } from '../../model/mask.js';
import { CLIENT_TITLES } from '../../model/client.js';
import { isRecord, textAt, valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { readEntry } from '../shared/config-file.js';
import { type EntryForm, fieldsUnder, inUsualForm } from '../shared/entry-form.js';
import { BOOLEAN, firstWrongType, OBJECT, TEXT } from '../shared/field-types.js';
import { type FieldReader, type Mistake, readFieldsAs, suspectIssue } from '../shared/fields.js';
import type { LaunchDialect } from '../shared/invocation.js';
import type { EntryReader } from '../shared/layers.js';
import { withConnectLimit } from '../shared/limits.js';
import { expandEnvPrefixed, formatEnvPrefixed, LITERAL } from '../shared/references.js';
import { startFolder } from '../shared/user-folders.js';
import { accepts } from './accepts.js';

export const TITLE = CLIENT_TITLES.cline;

const NESTED = fieldsUnder('transport', ['type', 'command', 'args', 'cwd', 'env', 'url', 'headers']);

/** The launch fields are inside `transport` or at the top, where `transportType` is an older name for `type`. */
export const form: EntryForm = (entry) => {
  if (isRecord(valueAt(entry, 'transport'))) return NESTED;
  return valueAt(entry, 'type') === undefined && valueAt(entry, 'transportType') ? { type: ['transportType'] } : {};
};

const TRANSPORTS = new Map<unknown, 'stdio' | 'sse' | 'http'>([
  ['stdio', 'stdio'],
  ['sse', 'sse'],
  ['streamableHttp', 'http'],
  ['http', 'http'],
]);

/** Only `transportType` may be `http`, and only the flat form may leave its type out. */
function typeMistake(entry: unknown): Mistake | undefined {
  const isNested = form(entry) === NESTED;
  const type = isNested ? valueAt(entry, 'transport', 'type') : valueAt(entry, 'type');
  if (type === undefined ? !isNested : type !== 'http' && TRANSPORTS.has(type)) return undefined;
  const message = `its "type" is ${type === undefined ? 'missing' : 'unknown'}`;
  return { message, fix: 'Use "stdio", "sse" or "streamableHttp".' };
}

const fieldReader =
  (entry: unknown): FieldReader =>
  (raw) => {
    const transport = TRANSPORTS.get(raw.type) ?? (raw.command === undefined && raw.url ? 'sse' : 'stdio');
    const { written, mistake } = readFieldsAs(raw, transport);
    const wrong = firstWrongType(raw, { disabled: BOOLEAN, cwd: TEXT, oauth: OBJECT });
    const wrongField = wrong && { message: `"${wrong.field}" has the wrong type`, fix: `Make it ${wrong.expected}.` };
    return { written, mistake: typeMistake(entry) ?? mistake ?? wrongField };
  };

/** The credentials in a stored login. They are only ever searched for, so that they can be masked. */
function credentialsIn(value: unknown, name = ''): string[] {
  if (isRecord(value)) return Object.entries(value).flatMap(([key, item]) => credentialsIn(item, key));
  return typeof value === 'string' && (isSecretName(name) || name === 'codeVerifier') ? [value] : [];
}

const EXTENSION_ONLY: ConfigIssue = suspectIssue(
  "Cline's editor extension expands ${env:…}, but its CLI passes that on as text.",
  'For the CLI, write the value itself.',
  'info',
);

export function entryReader({ host, project, agent }: ConfigQuery): EntryReader {
  // Only the CLI is seen as an agent.
  const references: Pick<LaunchDialect, keyof typeof LITERAL> = agent
    ? LITERAL
    : { variables: host.env, expand: expandEnvPrefixed, formatReference: formatEnvPrefixed };
  return (layer, name, value) => {
    const usual = inUsualForm(value, form);
    // The entry keeps only the fact that it has a login, so that nothing which reads it can come by the tokens.
    const login = valueAt(usual, 'oauth');
    const fields = isRecord(usual) && isRecord(login) ? { ...usual, oauth: {} } : usual;
    const start = startFolder(textAt(fields, 'cwd'), project);
    const entry = readEntry(layer, name, fields, fieldReader(value), {
      ...references,
      title: TITLE,
      inherited: host.env,
      cwd: start.cwd,
      refusal: 'loads no server at all because of this entry',
    });
    const { timeout } = entry.raw;
    const needsExtension = !agent && entry.state === 'active' && JSON.stringify(entry.written)?.includes('${env:');
    return {
      ...entry,
      fromProject: entry.fromProject || start.fromProject,
      limits: withConnectLimit(accepts.limits, typeof timeout === 'number' && timeout * 1000),
      secrets: [...entry.secrets, ...credentialsIn(login), ...credentialsIn(entry.raw.oauthClient)],
      issues: needsExtension ? [...entry.issues, EXTENSION_ONLY] : entry.issues,
    };
  };
}
