// Installing `mcptether hook` in Claude Code's settings, beside whatever hooks are there.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { isRecord } from '../../model/record.js';
import { commandLine } from '../../model/text.js';
import type { HookRequest } from '../options.js';
import { RefusalError } from '../refusal-error.js';
import type { PlanItem, StepContext } from './context.js';
import { editEach, handlersOf, localSettings, ownHook, RESTART_FOR_HOOKS, userSettings } from './hook-settings.js';

/** After each batch of tool calls, failed ones included, and before the model's first words of a turn. */
const EVENTS = ['PostToolBatch', 'UserPromptSubmit'];
const TIMEOUT_SECONDS = 20;
/** A command from its start to the word `hook`. */
const THROUGH_HOOK = /^.*\shook(?=\s|$)/;

type HookContext = Pick<StepContext, 'host' | 'launcher' | 'draft'>;

/** A handler of ours keeps its flags. It gains `--stop` on request, and a new launcher if its own has gone. */
function updated(handler: unknown, launcher: readonly string[], stop: boolean): unknown {
  const own = ownHook(handler);
  if (!own || !isRecord(handler) || typeof handler.command !== 'string') return handler;
  const hasGone = own.launcher.some((word) => isAbsolute(word) && !existsSync(word));
  // Only a command that begins with the launcher can be given another.
  const command =
    hasGone && own.isFirst
      ? handler.command.replace(THROUGH_HOOK, () => commandLine([...launcher, 'hook']))
      : handler.command;
  const addsStop = stop && !own.flags.includes('--stop');
  return { ...handler, command: addsStop ? command.replace(THROUGH_HOOK, '$& --stop') : command };
}

function withHook(groups: readonly unknown[], launcher: readonly string[], stop: boolean): unknown[] {
  const hasOurs = (group: unknown): boolean => handlersOf(group).some(ownHook);
  if (groups.some(hasOurs)) {
    return groups.map((group) =>
      isRecord(group) && hasOurs(group)
        ? { ...group, hooks: handlersOf(group).map((handler) => updated(handler, launcher, stop)) }
        : group,
    );
  }
  const command = commandLine([...launcher, 'hook', ...(stop ? ['--stop'] : [])]);
  return [...groups, { hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }] }];
}

function installIn(file: string, { launcher, draft }: HookContext, stop: boolean): PlanItem[] {
  const where = draft.displayPath(file);
  const { words, install } = launcher();
  const before = draft.revision;
  for (const event of EVENTS) {
    const place = { file, path: ['hooks', event] };
    const groups = draft.valueAt(place) ?? [];
    if (!Array.isArray(groups)) throw new RefusalError(`hooks.${event} in ${where} is not a list. Correct it first.`);
    const value = withHook(groups, words, stop);
    if (JSON.stringify(value) !== JSON.stringify(groups)) draft.edit(place, { kind: 'set', path: place.path, value });
  }
  const isTurnedOff = draft.valueAt({ file, path: ['disableAllHooks'] }) === true;
  const warning: PlanItem[] = isTurnedOff
    ? [{ kind: 'skipped', line: { text: `disableAllHooks in ${where} keeps the hook from running.`, tone: 'warning' } }]
    : [];
  if (draft.revision === before) return warning;
  return [
    { kind: 'repair', summary: `Install mcptether hook${stop ? ' --stop' : ''} in ${where}`, fixes: [] },
    RESTART_FOR_HOOKS,
    ...(install ? [{ kind: 'install', install } as const] : []),
    ...warning,
  ];
}

export function installHook(context: HookContext, { stop, projects }: HookRequest): PlanItem[] {
  const files = projects.length > 0 ? projects.map(localSettings) : [userSettings(context.host)];
  return editEach(context.draft, files, 'The hook was not installed.', (file) => installIn(file, context, stop));
}
