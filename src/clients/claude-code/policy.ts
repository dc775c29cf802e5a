// `allowedMcpServers` and `deniedMcpServers`. A server that they block is simply absent, with no message.
import { fitsGlob } from '../../model/glob.js';
import { stringsOf, valueAt } from '../../model/record.js';
import type { Entry } from '../adapter.js';
import type { SettingsFile } from './settings.js';

type PolicyRule = { readonly rule: unknown; readonly file: string };

type Policy = {
  /** The key and file that block this entry, if any. */
  readonly blocker: (entry: Entry) => { readonly key: string; readonly file: string } | undefined;
  /** The file with a `serverCommand` rule that matches this entry. */
  readonly commandRule: (entry: Entry) => string | undefined;
};

function fitsCommand({ rule }: PolicyRule, { launch }: Entry): boolean {
  if (launch?.transport !== 'stdio') return false;
  return stringsOf(valueAt(rule, 'serverCommand')).join('\0') === [launch.command, ...launch.args].join('\0');
}

function fitsEndpoint(policy: PolicyRule, entry: Entry): boolean {
  const pattern = valueAt(policy.rule, 'serverUrl');
  if (typeof pattern !== 'string') return fitsCommand(policy, entry);
  return entry.launch !== undefined && entry.launch.transport !== 'stdio' && fitsGlob(pattern, entry.launch.url);
}

function fitsName({ rule }: PolicyRule, entry: Entry): boolean {
  return valueAt(rule, 'serverName') === entry.name;
}

export function policyOf(settings: readonly SettingsFile[]): Policy {
  const rulesIn = (files: readonly SettingsFile[], key: string): PolicyRule[] =>
    files.flatMap(({ value, document }) => [value[key] ?? []].flat().map((rule) => ({ rule, file: document.file })));
  const managedOnly = settings.some(
    ({ scope, value }) => scope === 'managed' && value.allowManagedMcpServersOnly === true,
  );
  const allowFiles = settings.filter(
    ({ scope, value }) => value.allowedMcpServers && (!managedOnly || scope === 'managed'),
  );
  const allowed = rulesIn(allowFiles, 'allowedMcpServers');
  const denied = rulesIn(settings, 'deniedMcpServers');
  return {
    blocker: (entry) => {
      const ban = denied.find((rule) => fitsName(rule, entry) || fitsEndpoint(rule, entry));
      if (ban) return { key: 'deniedMcpServers', file: ban.file };
      // Once the list names any command, a name alone no longer admits a stdio server; likewise for URLs.
      const kind = entry.launch?.transport === 'stdio' ? 'serverCommand' : 'serverUrl';
      const fits = allowed.some(({ rule }) => valueAt(rule, kind)) ? fitsEndpoint : fitsName;
      const [file] = allowFiles;
      return !file || allowed.some((rule) => fits(rule, entry))
        ? undefined
        : { key: 'allowedMcpServers', file: file.document.file };
    },
    commandRule: (entry) => [...allowed, ...denied].find((rule) => fitsCommand(rule, entry))?.file,
  };
}
