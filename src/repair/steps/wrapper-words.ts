// The words that a repair puts before the server's own: how mcptether is started, and the wrapper's flags.
import type { ConfigEntry } from '../../clients/adapter.js';
import { fallbackShell } from '../../files/fallback-shell.js';
import type { WrapLine } from '../../files/wrap-line.js';
import { PORTABLE } from '../launcher.js';
import { displayPath, isShared, note, type StepContext } from './context.js';

type WrapperStarter = Pick<WrapLine, 'shell' | 'launcher'>;

/** A variable of the entry that a shell may not pass on: dash drops one with a name such as `api-key`. */
export function variableLostInShell({ written }: ConfigEntry): string | undefined {
  return Object.keys(written?.transport === 'stdio' ? written.env : {}).find((name) => !/^[A-Za-z_]\w*$/.test(name));
}

function launcherFor(context: StepContext, holder: ConfigEntry): readonly string[] {
  if (isShared(context, holder)) return PORTABLE.words;
  const { words, install } = context.launcher();
  if (install) {
    context.addItem({ kind: 'install', install });
    note(
      context,
      `mcptether is running from a place that will not last, so the entry uses a copy in ${displayPath(context, install.to)}.`,
    );
  }
  return words;
}

export function starterFor(context: StepContext, holder: ConfigEntry, server: 'stdio' | 'remote'): WrapperStarter {
  const { wrapRisk } = context.config.adapter;
  if (wrapRisk) note(context, wrapRisk, 'warning');
  const launcher = launcherFor(context, holder);
  const lost = [holder, ...context.entries().filter(({ merged }) => merged)].map(variableLostInShell).find(Boolean);
  if (lost) {
    note(
      context,
      `A shell would drop the variable ${lost}, so ${context.name} will not start without mcptether.`,
      'warning',
    );
    return { shell: undefined, launcher };
  }
  if (!isShared(context, holder)) return { shell: fallbackShell(server === 'stdio' ? 'private' : 'remote'), launcher };
  if (server === 'remote') return { shell: undefined, launcher };
  note(context, 'For a teammate without mcptether, the entry starts the server directly. It needs /bin/sh.');
  return { shell: fallbackShell('shared'), launcher };
}

/** The flags that were asked for, or that a slow start calls for, and that the wrapper lacks. */
export function missingFlags({ options, isTooSlow }: StepContext, flags: readonly string[]): string[] {
  const wanted = new Set<string>([...(options.wrapFlags ?? []), ...(isTooSlow ? ['--fast-start'] : [])]);
  // --lazy does all that --fast-start does.
  if (wanted.has('--lazy') || flags.includes('--lazy')) wanted.delete('--fast-start');
  return [...wanted].filter((flag) => !flags.includes(flag));
}

/** The flags of `existingWrapper` if there is one, or else the server's name, and any that are missing. */
export function flagsFor(context: StepContext, existingWrapper?: WrapLine): string[] {
  const { name } = context;
  const flags = existingWrapper?.flags ?? (name.startsWith('-') ? [`--name=${name}`] : ['--name', name]);
  const missing = missingFlags(context, flags);
  if (missing.length > 0)
    note(
      context,
      'The next session still starts as usual. Keep it open until the tools have come, so that they are remembered.',
    );
  return [...flags, ...missing];
}
