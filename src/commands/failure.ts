// A failure of our own ends with one line and exit code 2. Node's default is a stack trace and exit code 1, which
// a script would take for a finding.
import { createMasker, inheritedSecrets } from '../model/mask.js';
import { codeOf, messageOf, oneLine } from '../model/text.js';
import { webAssemblyFailure } from '../model/webassembly.js';

/** How long a command may take to restore the terminal and end what it started. */
const WIND_DOWN_MS = 5000;
const BUGS = [TypeError, RangeError, ReferenceError, SyntaxError];

const stoppers: (() => void)[] = [];
let finished: Promise<unknown> = Promise.resolve();
let hasFailed = false;

function prefixOf(error: unknown): string {
  // Most of the program is loaded on demand, so a lost file can show long after the start.
  if (codeOf(error) === 'ERR_MODULE_NOT_FOUND') return 'its own files cannot be loaded, so install it again: ';
  return BUGS.some((kind) => error instanceof kind) ? 'internal error: ' : '';
}

function explain(error: unknown): string {
  return (
    webAssemblyFailure(error) ??
    prefixOf(error) + oneLine(createMasker(inheritedSecrets(process.env)).text(messageOf(error)), 2000)
  );
}

/** A command that must clean up before a failure is reported gives its way to stop here. */
export function onFailure(stop: () => void): void {
  stoppers.push(stop);
}

function fail(error: unknown): void {
  // Later failures are most likely consequences of the first.
  if (hasFailed) return;
  hasFailed = true;
  const report = (): void => {
    console.error(`mcptether: ${explain(error)}`);
    process.exit(2);
  };
  if (stoppers.length === 0) return report();
  // A line printed on the alternate screen would vanish with it, so the command closes that first.
  setTimeout(report, WIND_DOWN_MS);
  void finished.then(report);
  for (const stop of stoppers) stop();
}

/** For a failure that is no reason to interrupt the command, which may be halfway through a repair. */
export function failAtEnd(error: unknown): void {
  void finished.then(() => fail(error));
}

export function runGuarded(main: () => Promise<void>): void {
  process.on('uncaughtException', fail).on('unhandledRejection', fail);
  finished = main().catch(fail);
}
