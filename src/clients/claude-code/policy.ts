// `allowedMcpServers` and `deniedMcpServers`. A server that they block is simply absent, with no message.
import type { ConfigEntry } from '../../model/config-entry.js';
import type { Environment } from '../../model/host.js';
import { stringsOf, valueAt } from '../../model/record.js';
import type { Blocker } from '../adapter.js';
import { stringTable } from '../shared/fields.js';
import { expandBraced } from '../shared/references.js';
import { type ClaudeSettingsFile, isProjectOwned } from './settings.js';
import { allowsUrl, deniesUrl } from './url-rule.js';

type ListKey = 'allowedMcpServers' | 'deniedMcpServers';

type Matcher =
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'command'; readonly words: readonly string[] }
  | { readonly kind: 'url'; readonly fits: (url: string) => boolean };

type PolicyRule = Matcher & { readonly file: string };

type Policy = {
  readonly blocker: (entry: ConfigEntry) => Blocker | undefined;
  /** The file with a `serverCommand` rule that matches this entry. */
  readonly commandRule: (entry: ConfigEntry) => string | undefined;
};

/** A variable whose value matches this could widen an allow rule's URL, so the client lets that rule allow nothing. */
const WIDENS_URL = /[*?#@]|:\/\/|(?:^|\/)\.\.?(?:\/|$)/;

function variablesOf(files: readonly ClaudeSettingsFile[]): Record<string, string> {
  return Object.fromEntries(files.flatMap(({ value }) => Object.entries(stringTable(value.env))));
}

/** Undefined for a malformed rule: the client drops it, and keeps the rest of the list. */
function matcherOf(rule: unknown, key: ListKey, pinned: Environment, fallback: Environment): Matcher | undefined {
  const [name, command, url] = ['serverName', 'serverCommand', 'serverUrl'].map((field) => valueAt(rule, field));
  if ([name, command, url].filter((field) => field !== undefined).length !== 1) return undefined;
  const denies = key === 'deniedMcpServers';
  const used: string[] = [];
  const expand = (text: string): string =>
    expandBraced(text, (variable, hasDefault) => {
      const value = valueAt(pinned, variable) ?? (denies && !hasDefault ? valueAt(fallback, variable) : undefined);
      if (typeof value !== 'string') return undefined;
      used.push(value);
      return value;
    });
  if (typeof name === 'string') return denies || /^[\w-]+$/.test(name) ? { kind: 'name', name } : undefined;
  if (typeof url === 'string') {
    const pattern = expand(url);
    if (denies) return { kind: 'url', fits: (address) => deniesUrl(pattern, address) };
    const isWidened = used.some((value) => WIDENS_URL.test(value));
    return { kind: 'url', fits: (address) => !isWidened && allowsUrl(pattern, address) };
  }
  const words = stringsOf(command);
  const isList = Array.isArray(command) && words.length > 0 && words.length === command.length;
  return isList ? { kind: 'command', words: words.map(expand) } : undefined;
}

/**
 * Variables in a policy rule come from the client's `shell` environment and from managed settings. A deny rule also
 * falls back on the user's settings, but never on a project's `env`. `variables` are the ones that entries see.
 */
export function policyOf(settings: readonly ClaudeSettingsFile[], shell: Environment, variables: Environment): Policy {
  const managed = settings.filter(({ scope }) => scope === 'managed');
  const pinned = { ...shell, ...variablesOf(managed) };
  const fallback = variablesOf(settings.filter((file) => !isProjectOwned(file)));
  const rulesIn = (files: readonly ClaudeSettingsFile[], key: ListKey): PolicyRule[] =>
    files.flatMap(({ value: { [key]: list }, document }) =>
      (Array.isArray(list) ? list : []).flatMap((rule) => {
        const matcher = matcherOf(rule, key, pinned, fallback);
        return matcher ? { ...matcher, file: document.file } : [];
      }),
    );
  const managedOnly = managed.some(({ value }) => value.allowManagedMcpServersOnly === true);
  // A managed `allowedMcpServers` that is not an array allows no server. In any other scope it is ignored.
  const allowFiles = (managedOnly ? managed : settings).filter(({ scope, value }) =>
    scope === 'managed' ? value.allowedMcpServers !== undefined : Array.isArray(value.allowedMcpServers),
  );
  const allowed = rulesIn(allowFiles, 'allowedMcpServers');
  const denied = rulesIn(settings, 'deniedMcpServers');

  const urlOf = ({ launch, raw }: ConfigEntry): string | undefined => {
    if (launch) return launch.transport === 'stdio' ? undefined : launch.url;
    // A WebSocket entry has no launch, since we cannot probe it.
    return typeof raw.url === 'string' ? expandBraced(raw.url, (name) => variables[name]) : undefined;
  };
  const fits = (rule: PolicyRule, entry: ConfigEntry): boolean => {
    if (rule.kind === 'name') return rule.name === entry.name;
    if (rule.kind === 'url') {
      const url = urlOf(entry);
      return url !== undefined && rule.fits(url);
    }
    const { launch } = entry;
    return launch?.transport === 'stdio' && rule.words.join('\0') === [launch.command, ...launch.args].join('\0');
  };

  return {
    blocker: (entry) => {
      const ban = denied.find((rule) => fits(rule, entry));
      if (ban) return { key: 'deniedMcpServers', file: ban.file };
      // Once the list names any command, a name alone does not admit a stdio server; likewise for URLs.
      const endpoint = urlOf(entry) === undefined ? 'command' : 'url';
      const deciding = allowed.some(({ kind }) => kind === endpoint) ? endpoint : 'name';
      const [file] = allowFiles;
      return !file || allowed.some((rule) => rule.kind === deciding && fits(rule, entry))
        ? undefined
        : { key: 'allowedMcpServers', file: file.document.file };
    },
    commandRule: (entry) => [...allowed, ...denied].find((rule) => rule.kind === 'command' && fits(rule, entry))?.file,
  };
}
