import type { ClientId } from './client.js';
import type { ProcessRow } from './process.js';
import type { Agent } from './snapshot.js';

/** What an agent's process shows about the way it runs. */
export type AgentTraits = {
  readonly mode: Agent['mode'];
  /** A desktop app or an editor: one process for every folder, so its working directory says nothing. */
  readonly servesAllFolders?: boolean;
};

/** One running process of a client. */
export type LiveAgent = AgentTraits & {
  readonly client: ClientId;
  readonly process: ProcessRow;
  /** Its real working directory; the home folder if it `servesAllFolders`. */
  readonly project: string;
  /** Every session id that we have seen it record. */
  readonly sessions: readonly string[];
};
