// The steps that put a server under `mcptether wrap` and take it out again.
import { existsSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import type { ConfigEntry } from '../../clients/adapter.js';
import { DEFAULT_PATH, findCommand, missingLauncher } from '../../files/find-command.js';
import { isWholeLine, type Launch } from '../../model/launch.js';
import { readWrapLine, splitWrapLine, unwrapped, type WrapLine, writeWrapLine } from '../../files/wrap-line.js';
import { supervisorOf } from '../../analysis/commands/restart-loop.js';
import { sameValue } from '../edit/syntax.js';
import {
  requireEditable,
  activeAndShadowed,
  currentEntry,
  recordRepair,
  hint,
  declareIntent,
  entryTitle,
  isShared,
  isUnapproved,
  type StepContext,
  note,
  displayPath,
  winnerOf,
} from './context.js';
import { RUNNER_CACHE } from '../launcher.js';
import { RefusalError } from '../refusal-error.js';
import { commandLineOf, serverCommand, setFields, setWords } from './command-line.js';
import { ownCopyOf, removeOwnCopy } from './local-copy.js';
import { unwrapRemote, wrapRemote } from './wrap-remote.js';
import { flagsFor, starterFor } from './wrapper-words.js';

const FIXED_BY_WRAP = ['supervisor-bypassed', 'naive-restart-loop', 'disconnected', 'unsupervised'] as const;

/** Whether the Node and the mcptether that a wrapped entry names exist. True for an entry that is not wrapped. */
export function wrapperStarts(launch: Launch | undefined): boolean {
  return launch?.transport !== 'stdio' || missingLauncher(launch, existsSync) === undefined;
}

/**
 * Gives the entry a PATH if the client's own would not find the command. A desktop client's PATH lacks what a version
 * manager adds. An absolute command is not enough, since `npx` looks for `node` on the PATH.
 */
function ensurePath(context: StepContext, holder: ConfigEntry, launch: Launch | undefined): void {
  if (launch?.transport !== 'stdio') return;
  const server = unwrapped(launch);
  if (findCommand(server)) return;
  const found = findCommand({ ...server, inherited: context.host.env });
  if (!found || isShared(context, holder) || RUNNER_CACHE.test(found) || found.includes('/node_modules/.bin/')) {
    note(
      context,
      `The command of ${context.name} is not found, so it will not start until that is put right.`,
      'warning',
    );
    return;
  }
  const own = holder.written?.transport === 'stdio' ? holder.written.env.PATH : undefined;
  const path = [dirname(found), own ?? server.env.PATH ?? server.inherited.PATH ?? DEFAULT_PATH].join(delimiter);
  setFields(context, holder, { keys: [context.config.adapter.fields.env, 'PATH'], value: path });
  note(
    context,
    `The client's own PATH lacks ${displayPath(context, dirname(found))}, so the entry gets one that has it.`,
  );
}

/**
 * Writes the command line of `entry` into `holder`, which differs from it only where the client merges layers. Warns of
 * anything that would keep it from starting.
 */
export function rewrite(context: StepContext, entry: ConfigEntry, holder: ConfigEntry, words: readonly string[]): void {
  const policy = context.resolution().commandPolicy?.(entry);
  requireEditable(context, holder);
  setWords(context, holder, words);

  const after = currentEntry(context, entry);
  if (policy) {
    const text = `A rule on the serverCommand (${displayPath(context, policy)}) matches the present command line and will not match the new one.`;
    if (entry.state === 'active' && after?.state === 'disabled') {
      throw new RefusalError(`${text} The client would block the server. Allow the new command there first.`);
    }
    note(context, text, 'warning');
  }
  if (isShared(context, holder) && !wrapperStarts(after?.launch)) {
    note(
      context,
      `mcptether is not on your own PATH yet: ${context.name} is not protected until you install it.`,
      'warning',
    );
  }
  if (readWrapLine(words)) ensurePath(context, holder, after?.launch);
}

/** The command line that runs `inner` under the wrapper, with the flags of `existingWrapper` if there is one. */
export function wrapWords(
  context: StepContext,
  holder: ConfigEntry,
  inner: readonly string[],
  existingWrapper?: WrapLine,
): string[] {
  if (splitWrapLine(inner)) {
    throw new RefusalError(
      `It already runs mcptether wrap, but with no name. Add "--name", "${context.name}" after "wrap".`,
    );
  }
  return writeWrapLine({ ...starterFor(context, holder, 'stdio'), flags: flagsFor(context, existingWrapper), inner });
}

/** The active entry or, with `--wrap`, an unapproved one. Wrapping does not approve it. */
export function entryToWrap(context: StepContext): ConfigEntry | undefined {
  const asked = context.options.wrap === true;
  return winnerOf(context) ?? context.entries().find(({ state }) => asked && state === 'unapproved');
}

/** The newly wrapped entry stands in for the supervised one that it shadows, so it gets that entry's variables too. */
function inheritVariables(context: StepContext, holder: ConfigEntry, shadowed: ConfigEntry): void {
  if (isShared(context, holder) || shadowed.merged || isUnapproved(context, shadowed)) return;
  if (holder.written?.transport !== 'stdio' || shadowed.written?.transport !== 'stdio') return;
  for (const [name, value] of Object.entries(shadowed.written.env)) {
    if (!Object.hasOwn(holder.written.env, name))
      setFields(context, holder, { keys: [context.config.adapter.fields.env, name], value });
  }
}

export function supervise(context: StepContext): void {
  const { options, draft, name } = context;
  const entry = entryToWrap(context);
  const line = entry && commandLineOf(context, entry);
  if (entry?.launch && entry.launch.transport !== 'stdio') {
    if (options.wrap) wrapRemote(context, entry, entry.launch);
    return;
  }
  if (!entry || !line) {
    const unwrappable = entry?.skipProbe
      ? `It cannot be wrapped: ${entry.skipProbe}.`
      : 'Its transport cannot be wrapped.';
    const why = entry ? unwrappable : 'No entry of it is active, so none is wrapped.';
    if (options.wrap && options.serverIds) hint(context, why);
    return;
  }
  const supervisor = supervisorOf(entry.launch, draft);
  if (supervisor === 'mcptether') {
    if (options.wrap && options.serverIds && !context.changed()) hint(context, 'It is already wrapped.');
    return;
  }
  const shadowed = activeAndShadowed(context).find(
    (other) => other !== entry && supervisorOf(other.launch, draft) !== 'none',
  );
  const isNewlyActive =
    context.changed() && (shadowed !== undefined || supervisor === 'shell-loop' || options.production);
  if (!options.wrap && !isNewlyActive && !context.isTooSlow && !FIXED_BY_WRAP.some(context.hasFinding)) {
    if (options.serverIds) hint(context, 'It has no supervisor. Add --wrap to put it under mcptether.');
    return;
  }
  const { wrapRisk } = context.config.adapter;
  if (wrapRisk && !options.wrap) throw new RefusalError(`${wrapRisk} Add --wrap to wrap it all the same.`);
  const inner = serverCommand(context, entry);
  if (!inner) {
    throw new RefusalError(
      'Its restart loop does more than run one plain command, so the server’s own command is not certain. ' +
        `Put this in place of the loop: exec mcptether wrap --name ${name} -- COMMAND`,
    );
  }
  if (entry.launch?.transport === 'stdio' && isWholeLine(entry.launch.command) && !findCommand(entry.launch)) {
    throw new RefusalError('It is not wrapped while "command" holds a whole command line.');
  }
  const existingWrapper = shadowed && readWrapLine(commandLineOf(context, shadowed)?.words ?? []);
  const same = shadowed && sameValue(serverCommand(context, shadowed), inner);
  const holder = ownCopyOf(context, line.holder);
  rewrite(context, holder === line.holder ? entry : holder, holder, wrapWords(context, holder, inner, existingWrapper));
  if (same) inheritVariables(context, holder, shadowed);
  // The client had merged a partial command line over a wrapped one, and ran a mixture. Correcting that changes what
  // runs, so the guard must be told.
  if (entry.written?.transport === 'stdio' && !sameValue(entry.written.words, line.words))
    declareIntent(context, 'promotes', entry);
  const where = holder === line.holder ? entryTitle(context, holder) : `a local copy of ${name}`;
  const summary =
    supervisor === 'shell-loop' ? `Replace the restart loop in ${where} with mcptether wrap` : `Wrap ${where}`;
  recordRepair(context, summary, ...FIXED_BY_WRAP);
}

/** Unwraps every entry of the server. A wrapped one left shadowed by a plain one would raise `supervisor-bypassed`. */
export function unwrap(context: StepContext): void {
  const isWrapped = (entry: ConfigEntry): boolean => {
    const line = commandLineOf(context, entry);
    return line?.holder === entry && readWrapLine(line.words) !== undefined;
  };
  const wrapped = context
    .entries()
    .filter((entry) => entry.state !== 'ignored' && entry.state !== 'invalid' && isWrapped(entry));
  if (wrapped.length === 0 && context.options.serverIds) hint(context, 'No entry of it starts with mcptether wrap.');
  for (const found of wrapped) {
    context.attempt(() => {
      const entry = currentEntry(context, found);
      const line = entry && readWrapLine(commandLineOf(context, entry)?.words ?? []);
      if (!line) return;
      if (line.remote) unwrapRemote(context, entry, line.remote);
      else rewrite(context, entry, entry, line.inner);
      removeOwnCopy(context, entry);
      // Unwrapping can change which entry runs, or with what merged command line. Tell the guard that this is intended.
      for (const winner of context.entries().filter(({ state }) => state === 'active'))
        declareIntent(context, 'promotes', winner);
      recordRepair(context, `Unwrap ${entryTitle(context, entry)}`);
    });
  }
}
