import type { ClientId } from '../model/client.js';
import type { Host } from '../model/host.js';
import type { Snapshot } from '../model/snapshot.js';
import type { ListReference } from '../analysis/whitelists/reference.js';

export type MonitorOptions = {
  readonly host: Host;
  /** Real paths: those named by `--project`, or the working directory. */
  readonly projects: readonly string[];
  /** Also take in the project of every live agent that this home records. */
  readonly followAgents: boolean;
  readonly clients: readonly ClientId[];
  /** Names from `--server`; none means all. */
  readonly servers: readonly string[];
  readonly whitelist?: ListReference;
  readonly baseline?: Snapshot;
  readonly trustProject: boolean;
  readonly production: boolean;
  /** `paced` is the live views' care about second copies; `once` lists every server now. */
  readonly probing: 'paced' | 'once' | 'never';
  /** No probe starts beside an agent's unwrapped instance until the user has agreed. */
  readonly askFirst?: boolean;
  /** It keeps looking, so a round need not wait for a list that is slow to read: a later one takes it in. */
  readonly live?: boolean;
  /** With no probes of our own, show how another run's last probe went, if it was recent. */
  readonly useCachedProbes?: boolean;
  /** Fail for a server that we were asked to audit and could not list. */
  readonly gate: boolean;
  readonly timeoutMs: number;
  /** Hears of a probe that mcptether itself could not run. The server then shows as not probed. */
  readonly onProbeFault?: (error: unknown) => void;
};
