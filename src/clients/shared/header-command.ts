import type { ConfigEntry } from '../../model/config-entry.js';
import { inheritedSecrets } from '../../model/mask.js';
import type { LaunchDialect } from './invocation.js';

/** Adds to a remote entry's launch the command that prints its headers, if it has one. Nothing is run here. */
export function withHeaderCommand<T extends Pick<ConfigEntry, 'name' | 'raw' | 'launch' | 'secrets'>>(
  entry: T,
  { headerCommand, variables, inherited, cwd }: LaunchDialect,
): T {
  const { name, raw, launch } = entry;
  const script = headerCommand && raw[headerCommand.field];
  if (typeof script !== 'string' || !launch || launch.transport === 'stdio') return entry;
  const env = headerCommand?.env?.(name, launch.url) ?? {};
  return {
    ...entry,
    // A plugin's script finds its folder through a variable that only its references otherwise see.
    launch: { ...launch, headerCommand: { script, env, inherited: { ...variables, ...inherited }, cwd } },
    secrets: [...entry.secrets, ...inheritedSecrets(inherited)],
  };
}
