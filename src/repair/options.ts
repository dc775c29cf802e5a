import type { Scope } from '../model/snapshot.js';

export type RepairOptions = {
  /** The user named these. Without them: every server, for errors and warnings only. */
  readonly serverIds?: readonly string[];
  readonly wrap?: boolean;
  readonly unwrap?: boolean;
  readonly shared?: boolean;
  readonly keep?: Scope;
  readonly whitelistAdd?: boolean;
  readonly endOrphans?: boolean;
  /** An entry that this repair brings into play is wrapped at once, since it would be an error straight after. */
  readonly production?: boolean;
  /** The monitor has no flags, so it offers what they would unlock. */
  readonly asked: 'monitor' | 'terminal' | 'yes';
  readonly only?: 'wrap';
};
