// What every repair step is given, and the small functions that the steps share. A step works on one server, as one
// client sees it in one project.
import type { ConfigEntry, EntryLocation, ResolvedConfig } from '../../clients/adapter.js';
import { entryKey, type ServerConfig } from '../../clients/discovery.js';
import type { Line } from '../../model/actions.js';
import type { ClientId } from '../../model/client.js';
import type { Host } from '../../model/host.js';
import { shortPath } from '../../model/paths.js';
import type { Rule } from '../../model/rules.js';
import type { Server } from '../../model/snapshot.js';
import type { Draft } from '../draft.js';
import type { Launcher, PermanentInstall } from '../launcher.js';
import type { RepairOptions } from '../options.js';
import { RefusalError } from '../refusal-error.js';

/**
 * What a step adds to the plan besides its edits. When a step is refused, its items are dropped along with its edits.
 */
export type PlanItem =
  | {
      readonly kind: 'repair';
      readonly summary: string;
      /** Both are absent for the hook, which belongs to no server. */
      readonly server?: string;
      readonly serverId?: string;
      /** The findings of that server that should be gone afterwards. */
      readonly fixes: readonly Rule[];
    }
  /**
   * Tells the guard that this entry is removed, or made the active one, on purpose. It refuses any such change that is
   * not declared.
   */
  | { readonly kind: 'removes' | 'promotes'; readonly place: EntryLocation; readonly client: ClientId }
  /** A line for the preview: a consequence to know of, or something that was not repaired. */
  | { readonly kind: 'note' | 'skipped'; readonly line: Line }
  /**
   * Somewhere that will go without a server because the user asked for it, said before the repair and again after it.
   * The guard refuses a loss in a recorded project that no such item is `of`.
   */
  | {
      readonly kind: 'loss';
      readonly text: string;
      readonly of?: { readonly name: string; readonly client: ClientId; readonly project: string };
    }
  /** `afterUndo` replaces a `text` that may no longer be true by then. */
  | { readonly kind: 'reconnect'; readonly text: string; readonly afterUndo?: string }
  | { readonly kind: 'install'; readonly install: PermanentInstall };

export type StepContext = {
  readonly host: Host;
  /** How an entry starts this mcptether. Throws a `RefusalError` if there is no lasting way. */
  readonly launcher: () => Launcher;
  readonly options: RepairOptions;
  readonly draft: Draft;
  readonly name: string;
  readonly serverId: string;
  readonly config: ServerConfig;
  readonly selectedProjects: readonly string[];
  /** Whether the server has this finding, at a severity that this run repairs. */
  readonly hasFinding: (rule: Rule) => boolean;
  /** Whether a finding says that the server takes longer to start than its client waits. */
  readonly isTooSlow: boolean;
  readonly probe: Server['probe'] | undefined;
  /** Whether an earlier step has changed this server. */
  readonly changed: () => boolean;
  /** The config that the client would resolve from the draft. */
  readonly resolution: () => ResolvedConfig;
  /** This server's entries in that config, highest precedence first. */
  readonly entries: () => readonly ConfigEntry[];
  readonly addItem: (item: PlanItem) => void;
  /** Runs part of a step. If it throws, only its own edits are rolled back, and the reason is listed as skipped. */
  readonly attempt: (part: () => void) => void;
};

/** Adds a line to the plan's summary. `fixes` are the findings that should be gone afterwards. */
export function recordRepair(context: StepContext, summary: string, ...fixes: readonly Rule[]): void {
  context.addItem({ kind: 'repair', summary, server: context.name, serverId: context.serverId, fixes });
}

export function declareIntent(context: StepContext, kind: 'removes' | 'promotes', place: EntryLocation): void {
  context.addItem({ kind, place, client: context.config.adapter.id });
}

export function note(context: StepContext, text: string, tone: Line['tone'] = 'plain'): void {
  context.addItem({ kind: 'note', line: { text, tone } });
}

/** Mentions something optional that was not done. Unlike a refusal, it is not a warning. */
export function hint(context: StepContext, text: string): void {
  context.addItem({ kind: 'skipped', line: { text: `${context.name}: ${text}`, tone: 'dim' } });
}

export function displayPath({ host, config }: StepContext, file: string): string {
  return shortPath(file, host.home, config.project);
}

/** The entry as the draft has it after the edits so far. */
export function currentEntry(context: StepContext, entry: ConfigEntry): ConfigEntry | undefined {
  return context.entries().find((other) => entryKey(other) === entryKey(entry));
}

/** Whether teammates get the entry's file, so that it must hold no path of this machine. */
export function isShared({ options }: StepContext, { scope, given }: ConfigEntry): boolean {
  return scope === 'project' || (given !== undefined && options.shared === true);
}

/** An entry as a summary names it. */
export function entryTitle(context: StepContext, { scope, file, given }: ConfigEntry): string {
  return given ? `${context.name} in ${displayPath(context, file)}` : `the ${scope} entry of ${context.name}`;
}

export function winnerOf(context: StepContext): ConfigEntry | undefined {
  return context.entries().find(({ state }) => state === 'active');
}

/** The active entry, then those that it shadows. */
export function activeAndShadowed(context: StepContext): ConfigEntry[] {
  return context.entries().filter(({ state }) => state === 'active' || state === 'shadowed');
}

/**
 * Whether the entry comes from a project that the user has not approved. None of its values may be copied into an entry
 * that runs.
 */
export function isUnapproved(context: StepContext, { fromProject, state, skipProbe }: ConfigEntry): boolean {
  return fromProject && (!context.config.resolution.trusted || state === 'unapproved' || skipProbe !== undefined);
}

/**
 * Throws a `RefusalError` for an entry that we must not edit. For a shared file it needs `--shared`, and warns that
 * teammates get the change.
 */
export function requireEditable(
  context: StepContext,
  { scope, file, locked, given }: EntryLocation & Pick<ConfigEntry, 'locked' | 'given'>,
): void {
  if (locked) throw new RefusalError(`Its ${scope} entry is never written: ${locked}.`);
  if (given) return;
  if (scope !== 'user' && scope !== 'local' && scope !== 'project') {
    throw new RefusalError(`Its ${scope} entry in ${displayPath(context, file)} is never written.`);
  }
  if (scope !== 'project') return;
  const orLocal = context.options.wrap && context.config.adapter.localEntry ? ' --local wraps it for you alone.' : '';
  if (!context.options.shared)
    throw new RefusalError(
      `${displayPath(context, file)} is shared with teammates. Add --shared to edit it.${orLocal}`,
    );
  note(context, `${displayPath(context, file)} is shared: teammates get this change with your next commit.`, 'warning');
}
