import type { Launch } from './launch.js';
import type { UnknownRecord } from './record.js';
import type { Rule, Severity } from './rules.js';
import type { Registration, Scope } from './snapshot.js';

/** Where an entry stands, or would stand. */
export type EntryLocation = { readonly file: string; readonly path: readonly string[]; readonly scope: Scope };

/** An entry's invocation as its file has it, variables and all. */
export type WrittenLaunch =
  | { readonly transport: 'stdio'; readonly words: readonly string[]; readonly env: Readonly<Record<string, string>> }
  | { readonly transport: 'http' | 'sse'; readonly url: string; readonly headers: Readonly<Record<string, string>> };

/** A mistake in an entry or a file, in words that hold no value from it. It becomes a finding. */
export type ConfigIssue = {
  readonly rule: Rule;
  /** Where it is not the rule's own: what is unconfirmed about a client never raises an error. */
  readonly severity?: Severity;
  readonly message: string;
  readonly fix: string;
};

export type FileIssue = ConfigIssue & { readonly file: string; readonly line?: number; readonly column?: number };

/** One registration of one server. Holds secrets: the snapshot gets a masked digest of it. */
export type ConfigEntry = EntryLocation & {
  readonly name: string;
  readonly line?: number;
  readonly state: Registration['state'];
  /** Why it is not active, as a phrase. */
  readonly reason?: string;
  /** This file's own fields. */
  readonly raw: UnknownRecord;
  /** Both are missing when the entry is too malformed to say. Where a client merges layers, the winner has the sum. */
  readonly written?: WrittenLaunch;
  readonly launch?: Launch;
  /** Values to mask wherever this server's output is shown. */
  readonly secrets: readonly string[];
  readonly issues: readonly ConfigIssue[];
  /** A project had a hand in it, so it is never launched or contacted unless that project is trusted. */
  readonly fromProject: boolean;
  /** Why we cannot, or may not, probe it, as a phrase. */
  readonly skipProbe?: string;
  /** For an ignored entry, the place that the client does read. */
  readonly belongs?: EntryLocation;
  /** Shadowed, but the client lays the winner's fields over this one's instead of replacing it. */
  readonly merged?: boolean;
  /** Why a repair must not write it (managed, a plugin's, a command-line flag), as a phrase. */
  readonly locked?: string;
};
