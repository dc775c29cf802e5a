// Turning the fields of a remote entry into those of a `wrap --url` entry, and back.
import type { Adapter, ConfigEntry } from '../clients/adapter.js';
import { stringTable } from '../clients/shared/fields.js';
import type { ClientId } from '../model/client.js';
import type { Environment } from '../model/host.js';
import type { RemoteSource } from '../model/launch.js';
import { stringsOf, type UnknownRecord } from '../model/record.js';
import { RefusalError } from './refusal-error.js';

/** How a client spells a remote entry. `type` is absent where a `url` says enough, and `url` where that is its name. */
type RemoteSpelling = {
  readonly type?: string;
  readonly url?: string;
  readonly headers: string;
  readonly helper?: string;
};

const SPELLINGS: Readonly<Partial<Record<ClientId, RemoteSpelling>>> = {
  'claude-code': { type: 'http', headers: 'headers', helper: 'headersHelper' },
  cline: { type: 'streamableHttp', headers: 'headers' },
  codex: { headers: 'http_headers', helper: 'http_headers_helper' },
  cursor: { headers: 'headers' },
  'gemini-cli': { headers: 'headers' },
  kiro: { headers: 'headers' },
  opencode: { type: 'remote', headers: 'headers' },
  'qwen-code': { url: 'httpUrl', headers: 'headers' },
  windsurf: { url: 'serverUrl', headers: 'headers' },
  zed: { headers: 'headers' },
};
const spellingOf = ({ id }: Adapter): RemoteSpelling => SPELLINGS[id] ?? { type: 'http', headers: 'headers' };

const URL_FIELDS = ['httpUrl', 'serverUrl', 'url'];
/** Codex's fields that name variables. It gives a stdio server only those in `env_vars`. */
const VARIABLE_FIELDS = ['bearer_token_env_var', 'env_http_headers', 'http_headers_helper_env_vars'];
const PROXY_VARIABLE = /^(?:https?|no)_proxy$/i;

/** Holds `URL_FIELD:TYPE` where the entry was not in its client's usual spelling, which the line itself cannot say. */
const SPELLING_VARIABLE = 'MCPTETHER_UNWRAP';

/** `--header-env` takes a whole value, and Codex's variable has the token alone. `printf` is a shell built-in. */
const bearerCommand = (variable: string): string => `printf '{"%s":"%s %s"}' Authorization Bearer "$${variable}"`;

/** The variable that a header command of ours reads its token from. */
export function bearerVariableOf(script: string | undefined): string | undefined {
  const [, variable] = /"\$(\w+)"$/.exec(script ?? '') ?? [];
  return variable && script === bearerCommand(variable) ? variable : undefined;
}

/** The fields to set, with undefined for each one that goes. */
export type FieldChanges = Readonly<Record<string, unknown>>;

const removed = (fields: readonly (string | undefined)[]): FieldChanges =>
  Object.fromEntries(fields.flatMap((field) => (field ? [[field, undefined]] : [])));
const unlessEmpty = <T extends object>(value: T): T | undefined => (Object.keys(value).length > 0 ? value : undefined);
const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

function headerVariable(header: string, taken: Environment): string {
  let variable = `MCP_HEADER_${header.toUpperCase().replace(/\W/g, '_')}`;
  while (Object.hasOwn(taken, variable)) variable += '_';
  return variable;
}

/** The server for the wrapper's line, and what happens to every field but the command line. */
export function wrappedFields(
  adapter: Adapter,
  { raw, launch }: ConfigEntry,
  ourEnv: Environment,
): { readonly remote: RemoteSource; readonly changes: FieldChanges } {
  const spelling = spellingOf(adapter);
  const urlField = URL_FIELDS.find((field) => raw[field] !== undefined) ?? 'url';
  const url = textOf(raw[urlField]) ?? '';
  const env = stringTable(raw[adapter.fields.env]);
  const headerEnv: Record<string, string> = {};
  for (const [header, value] of Object.entries(stringTable(raw[spelling.headers]))) {
    const variable = headerVariable(header, env);
    headerEnv[header] = variable;
    env[variable] = value;
  }
  const helper = spelling.helper && textOf(raw[spelling.helper]);
  if (launch && launch.transport !== 'stdio') {
    for (const [name, value] of Object.entries(launch.headerCommand?.env ?? {}))
      env[name] = value === launch.url ? url : value;
  }
  if (urlField !== (spelling.url ?? 'url') || raw.type !== spelling.type)
    env[SPELLING_VARIABLE] = `${urlField}:${textOf(raw.type) ?? ''}`;

  const changes = {
    type: raw.type === undefined ? undefined : raw.type === 'remote' ? 'local' : 'stdio',
    [adapter.fields.env]: unlessEmpty(env),
    ...removed([...URL_FIELDS, spelling.headers, spelling.helper]),
  };
  if (adapter.id !== 'codex') return { remote: { url, headerEnv, headerCommand: helper }, changes };

  const bearer = textOf(raw.bearer_token_env_var);
  const named = stringTable(raw.env_http_headers);
  const passed = [bearer ?? [], Object.values(named), stringsOf(raw.http_headers_helper_env_vars)].flat();
  if (bearer && helper) throw new RefusalError('It has both a bearer token and a header helper. Keep one of them.');
  if (!passed.every((name) => /^[A-Za-z_]\w*$/.test(name)))
    throw new RefusalError('A field that should name a variable holds something else. Correct it first.');
  const proxies = Object.keys(ourEnv).filter((name) => PROXY_VARIABLE.test(name));
  return {
    remote: { url, headerEnv: { ...headerEnv, ...named }, headerCommand: bearer ? bearerCommand(bearer) : helper },
    changes: { ...changes, ...removed(VARIABLE_FIELDS), env_vars: unlessEmpty([...new Set([...passed, ...proxies])]) },
  };
}

/** The inverse of `wrappedFields`. It also takes the command line away. */
export function remoteFields(adapter: Adapter, raw: UnknownRecord, remote: RemoteSource): FieldChanges {
  const spelling = spellingOf(adapter);
  const isCodex = adapter.id === 'codex';
  const env = stringTable(raw[adapter.fields.env]);
  const [urlField = spelling.url ?? 'url', type = spelling.type] = env[SPELLING_VARIABLE]?.split(':') ?? [];
  const headers = Object.entries(remote.headerEnv);
  const given = headers.flatMap(([header, name]) => (Object.hasOwn(env, name) ? [[header, env[name]]] : []));
  const named = headers.filter(([, name]) => !Object.hasOwn(env, name));
  const bearer = isCodex ? bearerVariableOf(remote.headerCommand) : undefined;
  const helper = bearer ? undefined : remote.headerCommand;
  if (named.length > 0 && !isCodex)
    throw new RefusalError(
      "A --header-env names a variable that is not in the entry's own variables. Add it there first.",
    );
  if (helper !== undefined && !spelling.helper)
    throw new RefusalError('Its client has nothing to take the place of --header-command, so it stays wrapped.');

  const used = [SPELLING_VARIABLE, ...Object.values(remote.headerEnv)];
  const rest = Object.entries(env).filter(([name]) => !used.includes(name) && !name.startsWith('CLAUDE_CODE_MCP_'));
  const forHelper = stringsOf(raw.env_vars).filter((name) => !used.includes(name) && !PROXY_VARIABLE.test(name));
  if (isCodex && rest.length > 0)
    throw new RefusalError(
      `A remote entry of Codex has no variables, so it would lose ${rest[0]?.[0]}. Remove that first.`,
    );
  return {
    type: type || undefined,
    [URL_FIELDS.includes(urlField) ? urlField : 'url']: remote.url,
    [spelling.headers]: unlessEmpty(Object.fromEntries(given)),
    ...(spelling.helper && { [spelling.helper]: helper }),
    ...(isCodex && {
      bearer_token_env_var: bearer,
      env_http_headers: unlessEmpty(Object.fromEntries(named)),
      http_headers_helper_env_vars: helper === undefined ? undefined : unlessEmpty(forHelper),
      env_vars: undefined,
    }),
    [adapter.fields.env]: unlessEmpty(Object.fromEntries(rest)),
    ...removed(['command', 'args']),
  };
}
