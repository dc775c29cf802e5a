import { dirname, resolve } from 'node:path';
import type { RegisteredServer } from '../../clients/discovery.js';
import type { KeyPath } from '../../files/document.js';
import { type ListReference, parseReference } from '../../analysis/whitelists/reference.js';
import type { SettingsFile } from '../../files/settings/read.js';
import type { RuleSettings } from '../../model/rules.js';

/** Where a list of tool names is kept. `shared` means that it was given for every server. */
export type ListSource = { readonly shared: boolean } & (
  | { readonly kind: 'file'; readonly reference: ListReference }
  | { readonly kind: 'settings'; readonly file: string; readonly path: KeyPath; readonly names: readonly string[] }
);

export type ServerSettings = {
  /** The strongest first. A file with a list for each server may have none for this one; then the next applies. */
  readonly whitelists: readonly ListSource[];
  readonly excludes: readonly ListSource[];
  readonly registered?: ListSource;
  /** Whether the server applies its whitelist itself, if the settings say. */
  readonly filters?: boolean;
  readonly auditEnv?: Readonly<Record<string, string>>;
  /** An `auditEnv` that we may not use, since its project is not trusted. */
  readonly auditBarred: boolean;
  readonly probe?: 'manual' | 'never';
  readonly source: readonly string[];
  readonly rules: RuleSettings;
};

export function settingsFor(server: RegisteredServer, all: readonly SettingsFile[], home: string): ServerSettings {
  const layers = all
    .filter(({ project }) => project === undefined || server.configs.some((config) => config.project === project))
    .map(({ file, project, settings }) => ({
      file,
      project,
      settings,
      own: (settings.servers && Object.hasOwn(settings.servers, server.name) && settings.servers[server.name]) || {},
      trusted: project === undefined || server.configs.some((one) => one.project === project && one.resolution.trusted),
    }));

  const sources = (key: 'whitelist' | 'exclude' | 'registered'): ListSource[] =>
    layers.flatMap(({ file, settings, own, trusted }) =>
      [
        { value: own[key], path: ['servers', server.name, key], shared: false },
        { value: key === 'registered' ? undefined : settings[key], path: [key], shared: true },
      ].flatMap(({ value, path, shared }): ListSource[] => {
        if (typeof value !== 'string') return value ? [{ kind: 'settings', file, path, names: value, shared }] : [];
        const reference = parseReference(value, dirname(file), home);
        return [{ kind: 'file', reference: { ...reference, confinedTo: trusted ? undefined : dirname(file) }, shared }];
      }),
    );

  const auditEnv = layers.find(({ own, trusted }) => own.auditEnv && trusted)?.own.auditEnv;
  const modes = layers.map(({ own }) => own.probe);
  const weakestFirst = layers.toReversed();
  return {
    whitelists: sources('whitelist'),
    excludes: sources('exclude'),
    registered: sources('registered')[0],
    filters: layers.find(({ own }) => own.filters !== undefined)?.own.filters,
    auditEnv,
    auditBarred: !auditEnv && layers.some(({ own }) => own.auditEnv),
    probe: modes.includes('never') ? 'never' : modes.find(Boolean),
    source: layers.flatMap(({ file, own }) => (own.source ?? []).map((path) => resolve(dirname(file), path))),
    rules: Object.assign(
      {},
      ...weakestFirst.map(({ settings }) => settings.rules),
      ...weakestFirst.map(({ own }) => own.rules),
    ),
  };
}
