import type { SettingsFile } from '../../files/settings/read.js';
import type { Observations } from '../../model/observations.js';
import type { MonitorOptions } from '../options.js';

/** The servers that must be registered, each with what asks for it. `whitelisted` are those that `--whitelist` names. */
export function requiredServers(
  { servers: selected, gate, baseline, clients, given = [] }: MonitorOptions,
  settingsFiles: readonly SettingsFile[],
  whitelisted: readonly string[],
): Observations['required'] {
  const requiredBy = (by: string, names: readonly string[]): Observations['required'] =>
    names.map((name) => ({ name, by }));
  const fromSettings = settingsFiles.flatMap(({ project, settings }) => {
    // For `check`, a project that keeps a whitelist for a server also requires that server, unless it says otherwise.
    const marked = Object.entries(settings.servers ?? {})
      .filter(([, server]) => server.required ?? (gate && project && server.whitelist))
      .map(([name]) => name);
    return requiredBy(project ? '.mcptether.json' : 'Your mcptether config', [...(settings.required ?? []), ...marked]);
  });
  const inBaseline = (baseline?.servers ?? [])
    .filter(({ tools, client }) => tools && (clients.length === 0 || clients.includes(client)))
    .map(({ name }) => name);
  return [
    ...requiredBy('The command line', selected),
    ...requiredBy('The baseline', inBaseline),
    ...requiredBy('The whitelist', whitelisted),
    // The settings speak of the whole project, and a given file may hold one role's share of it.
    ...(given.length > 0 ? [] : fromSettings),
  ].filter(({ name }) => selected.length === 0 || selected.includes(name));
}
