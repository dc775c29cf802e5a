// What the steps of a repair share while they work on one server, as one client sees it in one project.
import type { ConfigEntry, EntryLocation, ResolvedConfig } from '../../clients/adapter.js';
import type { ServerConfig } from '../../clients/discovery.js';
import type { Line } from '../../model/actions.js';
import type { ClientId } from '../../model/client.js';
import type { Host } from '../../model/host.js';
import { shortPath } from '../../model/paths.js';
import type { Rule } from '../../model/rules.js';
import type { Draft } from '../draft.js';
import type { PermanentInstall, Installation } from '../launcher.js';
import type { RepairOptions } from '../options.js';
import { RefusalError } from '../refusal-error.js';

/** What the steps have to say. It is taken back with the draft when a step is refused. */
export type PlanItem =
  | {
      readonly kind: 'done';
      readonly summary: string;
      readonly server: string;
      readonly serverId: string;
      /** The findings of that server that should be gone afterwards. */
      readonly fixes: readonly Rule[];
    }
  /** An entry that the client reads goes on purpose, or is meant to be the one that runs. The guard allows no other. */
  | { readonly kind: 'removes' | 'promotes'; readonly place: EntryLocation; readonly client: ClientId }
  | { readonly kind: 'note' | 'left'; readonly line: Line }
  | { readonly kind: 'reconnect'; readonly text: string }
  | { readonly kind: 'copy'; readonly copy: PermanentInstall };

export type StepContext = {
  readonly host: Host;
  readonly installation: Installation;
  readonly options: RepairOptions;
  readonly draft: Draft;
  readonly name: string;
  readonly serverId: string;
  readonly config: ServerConfig;
  /** Whether the server has this finding, at a severity that this run repairs. */
  readonly hasFinding: (rule: Rule) => boolean;
  /** Whether an earlier step has changed this server. */
  readonly changed: () => boolean;
  /** The client's reading of the draft, and this server's entries in it. */
  readonly resolution: () => ResolvedConfig;
  readonly entries: () => readonly ConfigEntry[];
  readonly addItem: (item: PlanItem) => void;
  /** Runs a part that may be refused by itself. A refusal takes back its edits and is reported as left. */
  readonly attempt: (part: () => void) => void;
};

export function recordRepair(context: StepContext, summary: string, ...fixes: readonly Rule[]): void {
  context.addItem({ kind: 'done', summary, server: context.name, serverId: context.serverId, fixes });
}

export function declareIntent(context: StepContext, kind: 'removes' | 'promotes', place: EntryLocation): void {
  context.addItem({ kind, place, client: context.config.adapter.id });
}

export function note(context: StepContext, text: string, tone: Line['tone'] = 'plain'): void {
  context.addItem({ kind: 'note', line: { text, tone } });
}

/** Something that was not done, and that nobody insisted on. */
export function hint(context: StepContext, text: string): void {
  context.addItem({ kind: 'left', line: { text: `${context.name}: ${text}`, tone: 'dim' } });
}

export function displayPath({ host, config }: StepContext, file: string): string {
  return shortPath(file, host.home, config.project);
}

export function winnerOf(context: StepContext): ConfigEntry | undefined {
  return context.entries().find(({ state }) => state === 'active');
}

/** The entry that runs, then those that it hides. */
export function activeAndShadowed(context: StepContext): ConfigEntry[] {
  return context.entries().filter(({ state }) => state === 'active' || state === 'shadowed');
}

/** A project wrote it, and the user has not said that it may run. Nothing of it may pass into an entry that does. */
export function isUnapproved(context: StepContext, { fromProject, state, skipProbe }: ConfigEntry): boolean {
  return fromProject && (!context.config.resolution.trusted || state === 'unapproved' || skipProbe !== undefined);
}

/** Refuses a place that is not ours to write, and says whom an edit of a shared one affects. */
export function requireEditable(
  context: StepContext,
  { scope, file, locked }: EntryLocation & Pick<ConfigEntry, 'locked'>,
): void {
  if (locked) throw new RefusalError(`Its ${scope} entry is never written: ${locked}.`);
  if (scope !== 'user' && scope !== 'local' && scope !== 'project') {
    throw new RefusalError(`Its ${scope} entry in ${displayPath(context, file)} is never written.`);
  }
  if (scope !== 'project') return;
  if (!context.options.shared)
    throw new RefusalError(`${displayPath(context, file)} is shared with teammates. Add --shared to edit it.`);
  note(context, `${displayPath(context, file)} is shared: teammates get this change with your next commit.`, 'warning');
}
