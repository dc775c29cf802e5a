import type { GivenServers } from '../clients/given-servers.js';
import type { Baseline } from '../model/baseline.js';
import type { ClientId } from '../model/client.js';
import type { Host } from '../model/host.js';
import type { ListReference } from '../analysis/whitelists/reference.js';

export type MonitorOptions = {
  readonly host: Host;
  /** Real paths: those named by `--project`, or the working directory. */
  readonly projects: readonly string[];
  /** Also show the project of every live agent that has a session file in this home. */
  readonly followAgents: boolean;
  readonly clients: readonly ClientId[];
  /** From `--mcp-config` and `-- COMMAND`. With any, no other server is judged, and no agent. */
  readonly given?: readonly GivenServers[];
  /** Names from `--server`; none means all. */
  readonly servers: readonly string[];
  /** Those of `--whitelist`, which count as one list. */
  readonly whitelists?: readonly ListReference[];
  readonly baseline?: Baseline;
  readonly trustProject: boolean;
  readonly production: boolean;
  /** `paced` probes on a schedule and spares running servers, for a live view. `once` probes every server now. */
  readonly probing: 'paced' | 'once' | 'never';
  /** No probe starts beside an agent's unwrapped instance until the user has agreed. */
  readonly askFirst?: boolean;
  /** The monitor keeps polling, so a poll need not wait for a whitelist that is slow to read. */
  readonly live?: boolean;
  /** Show the result of another run's recent probe, for a command that starts none itself. */
  readonly useCachedProbes?: boolean;
  /** Limits the probes to some of the servers. Their wrappers are asked for the tools all the same. */
  readonly shouldProbe?: (serverId: string) => boolean;
  /** The start of the period in which calls are counted, if it is not the usual one. */
  readonly usageSince?: number;
  /** Set by `check`: a server that has a whitelist and cannot be listed is an error. */
  readonly gate: boolean;
  /** What it writes to the history: all that it sees, or only the events of agents' servers. By default, nothing. */
  readonly history?: 'all' | 'events';
  readonly timeoutMs: number;
  /** Called with the error of a probe that mcptether itself could not run. The server then shows as not probed. */
  readonly onProbeFault?: (error: unknown) => void;
};
