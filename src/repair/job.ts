// What the steps of a repair share while they work on one server, as one client sees it in one project.
import type { ConfigEntry, EntryLocation, ResolvedConfig } from '../clients/adapter.js';
import type { ServerConfig } from '../clients/discovery.js';
import type { Line } from '../model/actions.js';
import type { ClientId } from '../model/client.js';
import type { Host } from '../model/host.js';
import { shortPath } from '../model/paths.js';
import type { Rule } from '../model/rules.js';
import type { Draft } from './draft.js';
import type { LastingCopy, Installation } from './launcher.js';
import type { RepairOptions } from './options.js';
import { Refusal } from './refusal.js';

/** What the steps have to say. It is taken back with the draft when a step is refused. */
export type Remark =
  | {
      readonly kind: 'done';
      readonly summary: string;
      readonly server: string;
      readonly serverId: string;
      /** The findings of that server that should be gone afterwards. */
      readonly mends: readonly Rule[];
    }
  /** An entry that the client reads goes on purpose, or is meant to be the one that runs. The guard allows no other. */
  | { readonly kind: 'removes' | 'promotes'; readonly place: EntryLocation; readonly client: ClientId }
  | { readonly kind: 'note' | 'left'; readonly line: Line }
  | { readonly kind: 'reconnect'; readonly text: string }
  | { readonly kind: 'copy'; readonly copy: LastingCopy };

export type Job = {
  readonly host: Host;
  readonly installation: Installation;
  readonly options: RepairOptions;
  readonly draft: Draft;
  readonly name: string;
  readonly serverId: string;
  readonly config: ServerConfig;
  /** Whether the server has this finding, at a severity that this run repairs. */
  readonly raised: (rule: Rule) => boolean;
  /** Whether an earlier step has changed this server. */
  readonly changed: () => boolean;
  /** The client's reading of the draft, and this server's entries in it. */
  readonly resolution: () => ResolvedConfig;
  readonly entries: () => readonly ConfigEntry[];
  readonly remark: (remark: Remark) => void;
  /** Runs a part that may be refused by itself. A refusal takes back its edits and is reported as left. */
  readonly attempt: (part: () => void) => void;
};

export function did(job: Job, summary: string, ...mends: readonly Rule[]): void {
  job.remark({ kind: 'done', summary, server: job.name, serverId: job.serverId, mends });
}

export function intend(job: Job, kind: 'removes' | 'promotes', place: EntryLocation): void {
  job.remark({ kind, place, client: job.config.adapter.id });
}

export function note(job: Job, text: string, tone: Line['tone'] = 'plain'): void {
  job.remark({ kind: 'note', line: { text, tone } });
}

/** Something that was not done, and that nobody insisted on. */
export function hint(job: Job, text: string): void {
  job.remark({ kind: 'left', line: { text: `${job.name}: ${text}`, tone: 'dim' } });
}

export function shown({ host, config }: Job, file: string): string {
  return shortPath(file, host.home, config.project);
}

export function winnerOf(job: Job): ConfigEntry | undefined {
  return job.entries().find(({ state }) => state === 'active');
}

/** The entry that runs, then those that it hides. */
export function contenders(job: Job): ConfigEntry[] {
  return job.entries().filter(({ state }) => state === 'active' || state === 'shadowed');
}

/** A project wrote it, and the user has not said that it may run. Nothing of it may pass into an entry that does. */
export function isUnvetted(job: Job, { fromProject, state, skipProbe }: ConfigEntry): boolean {
  return fromProject && (!job.config.resolution.trusted || state === 'unapproved' || skipProbe !== undefined);
}

/** Refuses a place that is not ours to write, and says whom an edit of a shared one affects. */
export function claim(job: Job, { scope, file, locked }: EntryLocation & Pick<ConfigEntry, 'locked'>): void {
  if (locked) throw new Refusal(`Its ${scope} entry is never written: ${locked}.`);
  if (scope !== 'user' && scope !== 'local' && scope !== 'project') {
    throw new Refusal(`Its ${scope} entry in ${shown(job, file)} is never written.`);
  }
  if (scope !== 'project') return;
  if (!job.options.shared) throw new Refusal(`${shown(job, file)} is shared with teammates. Add --shared to edit it.`);
  note(job, `${shown(job, file)} is shared: teammates get this change with your next commit.`, 'warning');
}
