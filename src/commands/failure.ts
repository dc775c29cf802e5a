// A failure of our own ends with one line and exit code 2. Node's default is a stack trace and exit code 1, which
// a script would take for a finding.
import { messageOf, oneLine } from '../model/text.js';

/** How long a command may take to restore the terminal and end what it started. */
const WIND_DOWN_MS = 5000;
const BUGS = [TypeError, RangeError, ReferenceError, SyntaxError];

const stoppers: (() => void)[] = [];
let finished: Promise<unknown> = Promise.resolve();
let hasFailed = false;

function explain(error: unknown): string {
  const message = oneLine(messageOf(error), 2000);
  if (!BUGS.some((kind) => error instanceof kind)) return message;
  // Node's HTTP client and the screen's layout engine are WebAssembly, and V8 reserves some 10 GB of addresses for each.
  if (/WebAssembly.*(?:allocate|out of memory)/i.test(message))
    return 'there is too little address space for WebAssembly, which HTTP and the screen need. Lift `ulimit -v`, or set NODE_OPTIONS=--disable-wasm-trap-handler (Node 20.15 or later).';
  if (message.includes('WebAssembly is not defined'))
    return 'this Node has no WebAssembly, which HTTP and the screen need. Run it without --jitless.';
  return `internal error: ${message}`;
}

/** A command that must clean up before a failure is reported gives its way to stop here. */
export function onFailure(stop: () => void): void {
  stoppers.push(stop);
}

export function fail(error: unknown): void {
  // Later failures are most likely consequences of the first.
  if (hasFailed) return;
  hasFailed = true;
  const report = (): void => {
    console.error(`mcptether: ${explain(error)}`);
    process.exit(2);
  };
  if (stoppers.length === 0) return report();
  // A line printed on the alternate screen would vanish with it.
  setTimeout(report, WIND_DOWN_MS);
  void finished.then(report);
  for (const stop of stoppers) stop();
}

export function runGuarded(main: () => Promise<void>): void {
  process.on('uncaughtException', fail).on('unhandledRejection', fail);
  finished = main().catch(fail);
}
