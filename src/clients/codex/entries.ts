// How Codex reads one entry. It expands nothing, and passes on only the variables that it is told to.
import { CLIENT_TITLES } from '../../model/client.js';
import type { ConfigEntry, ConfigIssue } from '../../model/config-entry.js';
import { secretsInTable } from '../../model/mask.js';
import { isRecord, stringsOf, type UnknownRecord, valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { readEntry } from '../shared/config-file.js';
import { BOOLEAN, firstWrongType, LIST, NAMES, NUMBER, TEXT } from '../shared/field-types.js';
import {
  commandMistake,
  type FieldReader,
  ignoredSwitchIssue,
  type Mistake,
  stringTable,
  suspectIssue,
  tableMistake,
  writtenLaunch,
} from '../shared/fields.js';
import type { EntryReader } from '../shared/layers.js';
import { LITERAL, pickVariables } from '../shared/references.js';
import { startFolder } from '../shared/user-folders.js';
import { limitsOf } from './accepts.js';

export const TITLE = CLIENT_TITLES.codex;

const INHERITED =
  /^(?:HOME|LOGNAME|PATH|SHELL|USER|LANG|LC_ALL|TERM|TMPDIR|TZ|__CF_USER_TEXT_ENCODING|SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|(?:REQUESTS|CURL)_CA_BUNDLE)$/;
const LOCAL_FIELDS = ['args', 'env', 'env_vars', 'cwd'];
const REMOTE_FIELDS = ['url', 'bearer_token_env_var', 'http_headers', 'env_http_headers'];

const FIELD_TYPES = {
  enabled: BOOLEAN,
  cwd: TEXT,
  url: TEXT,
  env_vars: LIST,
  enabled_tools: NAMES,
  disabled_tools: NAMES,
  startup_timeout_sec: NUMBER,
  tool_timeout_sec: NUMBER,
};

function findMistake(raw: UnknownRecord, isRemote: boolean): Mistake | undefined {
  const wrong = firstWrongType(raw, FIELD_TYPES);
  if (wrong) return { message: `"${wrong.field}" is not ${wrong.expected}`, fix: `Make it ${wrong.expected}.` };
  if (raw.bearer_token !== undefined)
    return { message: 'it has a "bearer_token"', fix: 'Name a variable in "bearer_token_env_var" instead.' };
  const stray = (isRemote ? LOCAL_FIELDS : REMOTE_FIELDS).find((key) => raw[key] !== undefined);
  if (stray && (isRemote || raw.command !== undefined)) {
    return {
      message: `it has both "${isRemote ? 'url' : 'command'}" and "${stray}"`,
      fix: 'Remove one. Entries of one name in several files are merged, so rename one if they are two servers.',
    };
  }
  return isRemote ? tableMistake(raw, 'http_headers') : (commandMistake(raw) ?? tableMistake(raw, 'env'));
}

const readFields: FieldReader = (raw) => {
  const isRemote = raw.url !== undefined && raw.command === undefined;
  return {
    written: isRemote
      ? writtenLaunch({ url: raw.url, headers: raw.http_headers }, 'http')
      : writtenLaunch(raw, 'stdio'),
    mistake: findMistake(raw, isRemote),
    issues: [
      ...(raw.disabled === true ? [ignoredSwitchIssue(TITLE, 'disabled = true', 'Write enabled = false.')] : []),
      ...(isRemote && raw.headers ? [suspectIssue('Codex ignores "headers".', 'Rename it to "http_headers".')] : []),
    ],
  };
};

/** Adds the headers whose values Codex reads from its environment: `env_http_headers` and `bearer_token_env_var`. */
function withHeaders(entry: ConfigEntry, raw: UnknownRecord, { host }: ConfigQuery): ConfigEntry {
  if (!entry.launch || entry.launch.transport === 'stdio') return entry;
  const variables = stringTable(host.env);
  const named = Object.entries(stringTable(raw.env_http_headers)).map(([key, name]) => [key, valueAt(variables, name)]);
  const name = raw.bearer_token_env_var;
  const token = typeof name === 'string' ? valueAt(variables, name) : undefined;
  const added = stringTable({
    ...Object.fromEntries(named),
    Authorization: typeof token === 'string' ? `Bearer ${token}` : undefined,
  });
  // People paste the token itself here, so only what is plainly a variable's name is repeated.
  const shown = typeof name === 'string' && /^[A-Z][A-Z\d]*_\w+$|^[A-Z]+$/.test(name) ? name : 'a variable';
  const unset: ConfigIssue = {
    rule: 'variable-unset',
    message: `bearer_token_env_var names ${shown}, which is not set.`,
    fix: 'Set that variable where Codex starts.',
  };
  return {
    ...entry,
    launch: { ...entry.launch, headers: { ...entry.launch.headers, ...added } },
    secrets: [...entry.secrets, ...secretsInTable(added)],
    issues: name !== undefined && !token && entry.state === 'active' ? [...entry.issues, unset] : entry.issues,
  };
}

/** Codex expands no variables, so the advice for a reference is to use the fields that pass a variable on. */
function withAdvice(issue: ConfigIssue, isRemote: boolean): ConfigIssue {
  if (issue.rule !== 'variable-unset') return issue;
  const field = isRemote ? '"bearer_token_env_var" or "env_http_headers"' : '"env_vars"';
  return { ...issue, fix: `Write the value itself, or name the variable in ${field} instead.` };
}

export function entryReader(query: ConfigQuery): EntryReader {
  return (layer, name, value) => {
    const raw = isRecord(value) ? value : {};
    const listed = [raw.env_vars, raw.http_headers_helper_env_vars].filter(Array.isArray).flat();
    const passed = stringsOf(listed.map((item: unknown) => valueAt(item, 'name') ?? item));
    const { cwd, fromProject } = startFolder(raw.cwd, query.project);
    const entry = readEntry(layer, name, value, readFields, {
      ...LITERAL,
      title: TITLE,
      inherited: pickVariables(query.host.env, (key) => INHERITED.test(key) || passed.includes(key)),
      cwd,
      headerCommand: { field: 'http_headers_helper' },
      refusal: 'does not start with this entry',
    });
    const secrets = secretsInTable(pickVariables(query.host.env, (key) => passed.includes(key)));
    return withHeaders(
      {
        ...entry,
        limits: limitsOf(raw),
        fromProject: entry.fromProject || fromProject,
        secrets: [...entry.secrets, ...secrets],
        issues: entry.issues.map((issue) => withAdvice(issue, entry.launch?.transport !== 'stdio')),
      },
      raw,
      query,
    );
  };
}
