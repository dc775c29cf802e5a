// The options of a repair. Most are the flags of `mcptether fix`.
import type { Scope } from '../model/snapshot.js';

export type HookRequest = {
  readonly stop: boolean;
  /** The hook goes in these projects' local settings or, with none, in the user's. */
  readonly projects: readonly string[];
};

export type UnhookRequest = {
  /** Whether to look in the user's settings, as well as in those of the projects. */
  readonly user: boolean;
  readonly projects: readonly string[];
};

export type RepairOptions = {
  /** The servers that the user named. If absent, every server is repaired, but only for errors and warnings. */
  readonly serverIds?: readonly string[];
  readonly wrap?: boolean;
  readonly unwrap?: boolean;
  /** Flags that every wrapper is to have, be it new or there already. */
  readonly wrapFlags?: readonly ('--fast-start' | '--lazy')[];
  /** Allows edits to a project's files, which teammates share. */
  readonly shared?: boolean;
  /** Wraps a shared file's server through a copy for this user alone. */
  readonly local?: boolean;
  /** The user has ruled out probes, so a remote server is wrapped without proof that it needs no login. */
  readonly noProbe?: boolean;
  /** The scope whose entry stays when a server is registered in several. */
  readonly keep?: Scope;
  readonly whitelistAdd?: boolean;
  readonly endOrphans?: boolean;
  readonly hook?: HookRequest;
  readonly unhook?: UnhookRequest;
  /** With `--production` an unsupervised server is an error, so an entry that the repair activates is wrapped too. */
  readonly production?: boolean;
  /**
   * Where the user confirms: in the monitor, at a terminal prompt, or beforehand with `--yes`. The monitor has no
   * flags, so it offers as choices what they would allow.
   */
  readonly asked: 'monitor' | 'terminal' | 'yes';
  /** Runs this one step and no other. */
  readonly only?: 'wrap' | 'hook';
};
