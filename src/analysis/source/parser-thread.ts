// The entry of the worker thread that `runParser` starts for one slow file.
import { parentPort, workerData } from 'node:worker_threads';
import { type ListJob, loadListParser } from '../whitelists/list-parser.js';
import { loadRegistrationFinder, type RegistrationJob } from '../registrations/find-registrations.js';
import { catchLimits } from '../../files/parser-limits.js';

export type ParseJob = ListJob | RegistrationJob | { readonly kind: 'source-rules'; readonly text: string };

async function loadParser(job: ParseJob): Promise<() => unknown> {
  if (job.kind === 'whitelist') return loadListParser(job);
  if (job.kind === 'registrations') return loadRegistrationFinder(job);
  const { inspectPython } = await import('./python-rules.js');
  return () => inspectPython(job.text);
}

void loadParser(workerData).then((parse) => parentPort?.postMessage(catchLimits(parse), []));
