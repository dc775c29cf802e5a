import type { ProcessRow } from '../../model/process.js';
import type { Instance } from '../../model/snapshot.js';
import type { SupervisorInfo } from '../../os/types.js';
import type { MissingInstance } from '../../model/observations.js';
import type { Wrapper } from '../../supervisor/reader/wrappers.js';

/** A running process tree of a server. `top` is its first process: the wrapper, a launcher or the server itself. */
export type TrackedInstance = Pick<Instance, 'agentPid' | 'state' | 'restarts' | 'outdated'> & {
  readonly top: ProcessRow;
  readonly tree: readonly { readonly row: ProcessRow; readonly depth: number }[];
  readonly supervisorInfo: SupervisorInfo;
  /** When the server process itself started, which under a supervisor is later than `top`. */
  readonly startedAt: number;
  readonly wrapper?: Wrapper;
};

/** What the process table shows of one server, across all agents. */
export type TrackedServer = { readonly instances: TrackedInstance[]; readonly missingInstances: MissingInstance[] };

export const NO_INSTANCES: Readonly<TrackedServer> = { instances: [], missingInstances: [] };
