// The record store in which wrappers count tool calls. No record holds an argument or a result.
import { DAY_MS } from '../model/time.js';
import type { RecordStore } from './records/segments.js';

export const CALL_STORE: RecordStore = { name: 'calls', version: 1, maxBytes: 16 * 1024 * 1024, maxAgeMs: 90 * DAY_MS };

/** Stands for the names beyond a wrapper's limit that its server never listed. */
export const OTHER_TOOLS = '(other)';

/** The calls of one tool that ended at about the time of their record. */
export type EndedCalls = {
  readonly tool: string;
  calls: number;
  failures: number;
  /** How many calls took each number of milliseconds. One that the user cancelled has no time. */
  readonly times: Record<string, number>;
  largestResult?: number;
};

export type CallRecord = {
  readonly server: string;
  /** The agent's project, or the wrapper's own folder where it cannot tell that. */
  readonly cwd: string;
  /** The name in the client's handshake. */
  readonly client: string;
  /** The wrapper's id, which begins with its pid. */
  readonly wrapper: string;
  readonly ended: readonly EndedCalls[];
  /** The tool of each call that has no answer yet. In the last record of a wrapper that was killed, these are failures. */
  readonly running: readonly string[];
};
