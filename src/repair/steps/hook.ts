// Installing `mcptether hook` in Claude Code's settings, beside whatever hooks are there.
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { readShellLine } from '../../analysis/commands/shell.js';
import { configFolderOf } from '../../clients/claude-code/paths.js';
import { startsMcptether } from '../../files/own-program.js';
import { isRecord, valueAt } from '../../model/record.js';
import { commandLine } from '../../model/text.js';
import type { HookRequest } from '../options.js';
import { RefusalError } from '../refusal-error.js';
import type { PlanItem, StepContext } from './context.js';

/** After each batch of tool calls, failed ones included, and before the model's first words of a turn. */
const EVENTS = ['PostToolBatch', 'UserPromptSubmit'];
const TIMEOUT_SECONDS = 20;

type HookContext = Pick<StepContext, 'host' | 'launcher' | 'draft'>;
type OwnHook = { readonly launcher: readonly string[]; readonly flags: readonly string[] };

/** Undefined for a handler that does not run `mcptether hook`. */
function ownHook(handler: unknown): OwnHook | undefined {
  const command = valueAt(handler, 'command');
  const [statement] = typeof command === 'string' ? readShellLine(command) : [];
  const words = statement?.tokens.map(({ text }) => text) ?? [];
  const at = words.indexOf('hook');
  const launcher = words.slice(0, at);
  return at > 0 && startsMcptether(launcher) ? { launcher, flags: words.slice(at + 1) } : undefined;
}

function handlersOf(group: unknown): readonly unknown[] {
  const handlers = valueAt(group, 'hooks');
  return Array.isArray(handlers) ? handlers : [];
}

/** A handler of ours keeps its flags. It gains `--stop` on request, and a new launcher if its own has gone. */
function updated(handler: unknown, launcher: readonly string[], stop: boolean): unknown {
  const own = ownHook(handler);
  if (!own || !isRecord(handler) || typeof handler.command !== 'string') return handler;
  const hasGone = own.launcher.some((word) => isAbsolute(word) && !existsSync(word));
  const command = hasGone
    ? handler.command.replace(/^.*\shook(?=\s|$)/, () => commandLine([...launcher, 'hook']))
    : handler.command;
  const addsStop = stop && !own.flags.includes('--stop');
  return { ...handler, command: addsStop ? command.replace(/^.*\shook(?=\s|$)/, '$& --stop') : command };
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
    { kind: 'reconnect', text: 'A running Claude Code may need a restart to see a change to its hooks.' },
    ...(install ? [{ kind: 'install', install } as const] : []),
    ...warning,
  ];
}

export function installHook(context: HookContext, { stop, projects }: HookRequest): PlanItem[] {
  const files =
    projects.length > 0
      ? projects.map((project) => join(project, '.claude', 'settings.local.json'))
      : [join(configFolderOf(context.host), 'settings.json')];
  return files.flatMap((file): PlanItem[] => {
    const rollBack = context.draft.checkpoint();
    try {
      return installIn(file, context, stop);
    } catch (error) {
      if (!(error instanceof RefusalError)) throw error;
      rollBack();
      return [{ kind: 'skipped', line: { text: `The hook was not installed. ${error.message}`, tone: 'error' } }];
    }
  });
}
