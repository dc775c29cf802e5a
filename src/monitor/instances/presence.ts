import type { ProcessRow } from '../../model/process.js';
import type { Instance } from '../../model/snapshot.js';
import type { Keeper } from '../../processes/service.js';
import type { Absence } from '../../rules/facts.js';
import type { Wrapper } from '../../wrappers/wrappers.js';

/** A live copy of a server. */
export type Copy = Pick<Instance, 'agentPid' | 'state' | 'restarts' | 'outdated'> & {
  readonly top: ProcessRow;
  readonly tree: readonly { readonly row: ProcessRow; readonly depth: number }[];
  readonly keeper: Keeper;
  /** When the server process itself started, which under a supervisor is later than `top`. */
  readonly startedAt: number;
  readonly wrapper?: Wrapper;
};

export type Presence = { readonly copies: Copy[]; readonly absences: Absence[] };

export const NOWHERE: Readonly<Presence> = { copies: [], absences: [] };
