import type { StartLimits } from './acceptance.js';
import type { Launch, StdioLaunch } from './launch.js';
import type { UnknownRecord } from './record.js';
import type { Rule, Severity } from './rules.js';
import type { Registration, Scope } from './snapshot.js';

/** Where an entry is, or would be written: the file, and the path of keys inside it. */
export type EntryLocation = { readonly file: string; readonly path: readonly string[]; readonly scope: Scope };

/** An entry's command or URL as written in its file, before variables are expanded. */
export type WrittenLaunch =
  | { readonly transport: 'stdio'; readonly words: readonly string[]; readonly env: Readonly<Record<string, string>> }
  | { readonly transport: 'http' | 'sse'; readonly url: string; readonly headers: Readonly<Record<string, string>> };

/** A mistake in an entry or a file, which becomes a finding. Its text quotes no value, since any may be a secret. */
export type ConfigIssue = {
  readonly rule: Rule;
  /** Replaces the rule's default. Client behaviour that we have not confirmed is never reported as an error. */
  readonly severity?: Severity;
  readonly message: string;
  readonly fix: string;
};

export type FileIssue = ConfigIssue & { readonly file: string; readonly line?: number; readonly column?: number };

/** One registration of one server. Holds secrets: the snapshot gets only a masked summary, `Registration`. */
export type ConfigEntry = EntryLocation & {
  /** Equal for one entry of one file, whichever path or link led to that file. */
  readonly key: string;
  readonly name: string;
  readonly line?: number;
  readonly state: Registration['state'];
  /** Why it is not active, as a phrase. */
  readonly reason?: string;
  /** The entry's fields as this file has them, without any merged in from another. */
  readonly raw: UnknownRecord;
  /** Both are missing when the entry is too malformed to say. Where a client merges layers, the winner has the merged result. */
  readonly written?: WrittenLaunch;
  readonly launch?: Launch;
  /** How long the client waits for this server. Missing where only the client's defaults are known. */
  readonly limits?: StartLimits;
  /** Values to mask wherever this server's output is shown. */
  readonly secrets: readonly string[];
  readonly issues: readonly ConfigIssue[];
  /** Part of it comes from a project's files, so it is never launched or contacted unless that project is trusted. */
  readonly fromProject: boolean;
  /** Why we cannot, or may not, probe it, as a phrase. */
  readonly skipProbe?: string;
  /** For an ignored entry, the place that the client does read. */
  readonly belongs?: EntryLocation;
  /** Shadowed, but the client lays the winner's fields over this one's instead of replacing it. */
  readonly merged?: boolean;
  /** Why a repair must not write it (managed, a plugin's, a command-line flag), as a phrase. */
  readonly locked?: string;
  /** The app that hosts the agent owns this entry and may run it for the agent, which then has no process or log of it. */
  readonly fromApp?: boolean;
  /** The user named it on our command line, with `--mcp-config` or after `--`, so it needs no trust. */
  readonly given?: 'file' | 'command';
  /** For an entry given in code: the `processKey` of each child of its agent that runs it. */
  readonly processKeys?: readonly string[];
  /** For an entry given in code: its process's exact command, without whatever variables the program gave it. */
  readonly bareLaunch?: StdioLaunch;
};
