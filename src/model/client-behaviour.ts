import type { Acceptance } from './acceptance.js';
import type { ClientId } from './client.js';
import type { Agent } from './snapshot.js';

/** The most tools that a client takes. `firm`: more is known to fail; otherwise the limit is only reported. */
export type ToolLimit = { readonly tools: number; readonly firm: boolean };

/** The part of a client's adapter that the rules need. None of it reads a file. */
export type ClientBehaviour = {
  readonly id: ClientId;
  /** What we take to be the PATH of its servers comes from users' reports, and the real one may hold more. */
  readonly pathIsGuessed?: boolean;
  /** The names by which its model and its filters know a tool, the usual one first. */
  readonly qualify: (server: string, tool: string) => readonly string[];
  readonly accepts: Acceptance;
  readonly logs?: { readonly namesConnections: boolean };
  readonly toolLimit?: ToolLimit;
  /** What it does when a stdio server dies. `unknown` never raises an error. */
  readonly afterDeath: (mode: Agent['mode']) => 'stays-dead' | 'respawns' | 'unknown';
  /** An imperative phrase that makes a running agent start the server again from the files: "run /mcp reload". */
  readonly reconnect: (server: string) => string;
};
