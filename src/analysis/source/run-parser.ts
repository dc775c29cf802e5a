// Runs a parser under limits of time and memory, so that no input file can freeze the monitor or crash it.
import { createRequire } from 'node:module';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { codeOf, messageOf } from '../../model/text.js';
import { catchLimits, cpuMs, LimitError, type OverLimit, overLimit, withinTime } from '../../files/parser-limits.js';
import type { ParseJob } from './parser-thread.js';

/** A thread costs more to start than most files cost to parse, so a short file is tried on the main thread first. */
const QUICK_MS = 100;
const QUICK_LENGTH = 256 * 1024;
const MAX_SECONDS = 10;
const MAX_HEAP_MIB = 1024;

/** These queues are for the whole process, like the main thread and the memory that they protect. */
const onMainThread = pLimit(1);
const onOwnThread = pLimit(1);

/** `imports` in the nearest package.json names the built file, both for a chunk in dist/ and for this source file. */
function threadFile(): string {
  return createRequire(import.meta.url).resolve('#parser-thread');
}

type ParserOptions = { readonly signal?: AbortSignal; readonly maxSeconds?: number };

async function parseInThread<Result>(
  job: ParseJob,
  { signal, maxSeconds = MAX_SECONDS }: ParserOptions,
): Promise<Result | OverLimit> {
  signal?.throwIfAborted();
  const start = cpuMs();
  const resourceLimits = { maxOldGenerationSizeMb: MAX_HEAP_MIB };
  const worker = new Worker(threadFile(), { workerData: job, resourceLimits, execArgv: [] });
  let watchdog: NodeJS.Timeout | undefined;
  try {
    return await new Promise<Result | OverLimit>((resolve, reject) => {
      const stop = (problem: string, limit: string): void => resolve(overLimit(new LimitError(problem, limit)));
      worker.once('message', resolve);
      worker.on('error', (error) => {
        if (codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY')
          stop('it takes too much memory to read', `${MAX_HEAP_MIB} MiB`);
        else reject(error);
      });
      // Processor time, so that a busy machine does not refuse a file that an idle one reads.
      watchdog = setInterval(() => {
        if (signal?.aborted) reject(signal.reason);
        if (cpuMs() - start > maxSeconds * 1000) stop('it takes too long to read', `${maxSeconds} s of processor time`);
      }, 100);
    });
  } finally {
    clearInterval(watchdog);
    await worker.terminate();
  }
}

/** `parse` and `job` are the same work: as a function for the main thread, and as data for a worker thread. */
export async function runParser<Result>(
  job: ParseJob,
  parse: () => Result,
  options: ParserOptions = {},
): Promise<Result | OverLimit> {
  const parseQuickly = async (): Promise<{ readonly result: Result | OverLimit } | undefined> => {
    // Lets the event loop turn between any two files.
    await yieldTurn();
    return withinTime(QUICK_MS, () => catchLimits(parse));
  };
  const quick = job.text.length <= QUICK_LENGTH && (await onMainThread(parseQuickly));
  if (quick) return quick.result;
  return onOwnThread(() => parseInThread<Result>(job, options)).catch((error: unknown) => ({
    kind: 'over-limit',
    why: `its reading did not finish: ${messageOf(error)}`,
  }));
}
