// Where Claude Code keeps its hooks, and which of them run `mcptether hook`.
import { join } from 'node:path';
import { readShellScript } from '../../analysis/commands/shell.js';
import { configFolderOf } from '../../clients/claude-code/paths.js';
import { startsMcptether } from '../../files/own-program.js';
import type { Host } from '../../model/host.js';
import { valueAt } from '../../model/record.js';
import type { Draft } from '../draft.js';
import { RefusalError } from '../refusal-error.js';
import type { PlanItem } from './context.js';

type OwnHook = {
  readonly launcher: readonly string[];
  readonly flags: readonly string[];
  /** It is the first statement of the handler's command. */
  readonly isFirst: boolean;
  /** The handler's command does nothing else. */
  readonly isAlone: boolean;
};

export const userSettings = (host: Host): string => join(configFolderOf(host), 'settings.json');
export const localSettings = (project: string): string => join(project, '.claude', 'settings.local.json');
export const sharedSettings = (project: string): string => join(project, '.claude', 'settings.json');

export const RESTART_FOR_HOOKS: PlanItem = {
  kind: 'reconnect',
  text: 'A running Claude Code may need a restart to see a change to its hooks.',
};

/** Undefined for a handler that does not run `mcptether hook`. */
export function ownHook(handler: unknown): OwnHook | undefined {
  const command = valueAt(handler, 'command');
  const statements = typeof command === 'string' ? readShellScript(command) : [];
  for (const [index, { tokens }] of statements.entries()) {
    const words = tokens.map(({ text }) => text);
    const at = words.indexOf('hook');
    const launcher = words.slice(0, at);
    const isAlone = statements.length === 1 && tokens.every(({ kind }) => kind !== 'operator');
    if (at > 0 && startsMcptether(launcher))
      return { launcher, flags: words.slice(at + 1), isFirst: index === 0, isAlone };
  }
  return undefined;
}

export function handlersOf(group: unknown): readonly unknown[] {
  const handlers = valueAt(group, 'hooks');
  return Array.isArray(handlers) ? handlers : [];
}

/** Edits each file in turn. One that is refused is left whole, and listed as an error that begins with `failure`. */
export function editEach(
  draft: Draft,
  files: readonly string[],
  failure: string,
  edit: (file: string) => PlanItem[],
): PlanItem[] {
  return files.flatMap((file): PlanItem[] => {
    const rollBack = draft.checkpoint();
    try {
      return edit(file);
    } catch (error) {
      if (!(error instanceof RefusalError)) throw error;
      rollBack();
      return [{ kind: 'skipped', line: { text: `${failure} ${error.message}`, tone: 'error' } }];
    }
  });
}
