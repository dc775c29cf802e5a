import type { ClientId } from './client.js';
import type { CodeServer } from './code-server.js';
import type { ProcessRow } from './process.js';
import type { Agent } from './snapshot.js';

/** What an agent's process shows about the way it runs. */
export type AgentTraits = {
  readonly mode: Agent['mode'];
  /** A desktop app or an editor: one process for every folder, so its working directory says nothing. */
  readonly servesAllFolders?: boolean;
  /** A program runs it through an SDK, and may give it servers that are in no file. */
  readonly startedFromCode?: boolean;
};

/** One running process of a client. */
export type LiveAgent = AgentTraits & {
  readonly client: ClientId;
  readonly process: ProcessRow;
  /** Its real working directory; the home folder if it `servesAllFolders`. */
  readonly project: string;
  /** Every session id that we have seen it record. */
  readonly sessions: readonly string[];
  /** What a person calls it. Masked, and unique among live agents. */
  readonly label: string;
  /** For one that is started from code: the masked name of that program, and the servers that the agent was seen to have. */
  readonly program?: string;
  readonly codeServers?: readonly CodeServer[];
};
