// Limits on parsing configs, whitelists, source code and launch scripts. docs/reference/limits.md lists them.
import { type Context, createContext, Script } from 'node:vm';
import { valueAt } from '../model/record.js';

export const MAX_DEPTH = 500;
/** For work that cannot leave the main thread, and that takes milliseconds on any ordinary input. */
export const MAX_BLOCKING_MS = 1000;

/** `why` is a phrase for the user. `at` is an offset in the text. */
export type OverLimit = { readonly kind: 'over-limit'; readonly why: string; readonly at?: number };

export class LimitError extends Error {
  readonly at: number | undefined;

  constructor(problem: string, limit: string, at?: number) {
    super(`${problem} (mcptether's limit is ${limit})`);
    this.at = at;
  }
}

export const tooDeep = (at?: number): LimitError =>
  new LimitError('it is nested too deeply', `${MAX_DEPTH} levels`, at);

export const overLimit = ({ message, at }: LimitError): OverLimit => ({ kind: 'over-limit', why: message, at });

/** The result of the work, or the limit that it ran into. A stack overflow counts as nesting. */
export function catchLimits<Result>(work: () => Result): Result | OverLimit {
  try {
    return work();
  } catch (error) {
    if (error instanceof LimitError) return overLimit(error);
    if (error instanceof RangeError) return overLimit(tooDeep());
    throw error;
  }
}

/** Processor time that this process has used, on all of its threads. */
export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const MAX_ATTEMPTS = 3;
const CALL = new Script('work()');
/** `vm` applies its timeout only to a script, so the script calls the work through this context, made on first use. */
let context: Context | undefined;

/**
 * Runs synchronous work, and gives undefined if it had to be stopped. The timeout of `vm` can interrupt anything, even
 * a regular expression. The work must have no side effects: it may be stopped anywhere, and started again.
 */
export function withinTime<Result>(limitMs: number, work: () => Result): { readonly result: Result } | undefined {
  let finished: { readonly result: Result } | undefined;
  context ??= createContext();
  context.work = (): void => {
    finished = { result: work() };
  };
  const start = cpuMs();
  // The timeout is wall-clock time, so on a busy machine it can expire before the work has had much processor time.
  for (let attempt = 0; !finished && attempt < MAX_ATTEMPTS && cpuMs() - start < limitMs / 2; attempt += 1) {
    try {
      CALL.runInContext(context, { timeout: limitMs });
    } catch (error) {
      if (valueAt(error, 'code') !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    }
  }
  context.work = undefined;
  return finished;
}
