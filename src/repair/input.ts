// What the caller gives the repair code. It is passed in, so that this folder does not depend on the monitor.
import type { RegisteredServer, ClientConfig } from '../clients/discovery.js';
import type { KeyPath } from '../files/document.js';
import type { ProcessRow } from '../model/process.js';
import type { Snapshot } from '../model/snapshot.js';
import type { ListReference } from '../analysis/whitelists/reference.js';

/** A whitelist in a file of its own, or a list written in our settings. */
export type WhitelistLocation =
  | { readonly kind: 'file'; readonly reference: ListReference }
  | { readonly kind: 'settings'; readonly file: string; readonly path: KeyPath };

/** A server's process tree that no agent uses any more. */
export type Orphan = {
  readonly serverId: string;
  /** The root process first. */
  readonly processes: readonly ProcessRow[];
  readonly memory: number | null;
};

/** What a repair is planned from. */
export type RepairInput = {
  readonly servers: readonly RegisteredServer[];
  /** Each client and project that the user selected, whether or not it has a server. */
  readonly clientConfigs: readonly ClientConfig[];
  /** Its findings already have the severities that `--production` and the settings give them. */
  readonly snapshot: Snapshot;
  readonly whitelists: ReadonlyMap<string, WhitelistLocation>;
  readonly orphans: readonly Orphan[];
};

/** Reads the files and the process table again. */
export type ReadRepairInput = () => Promise<RepairInput>;
