// A failure of our own ends with one line and exit code 2. Node's default is a stack trace and exit code 1, which
// a script would take for a finding.
import { createMasker, inheritedSecrets } from '../model/mask.js';
import { codeOf, messageOf, oneLine } from '../model/text.js';
import { webAssemblyFailure } from '../model/webassembly.js';

/** How long a command may take to restore the terminal and end what it started. */
const CLEAN_UP_TIMEOUT_MS = 5000;
/** Write errors that only mean that the reader has closed our stdout, as in `check | head`. */
const READER_CLOSED_CODES = ['EPIPE', 'EIO', 'ECONNRESET'];
const PROGRAMMING_ERRORS = [TypeError, RangeError, ReferenceError, SyntaxError];

function prefixOf(error: unknown): string {
  // Most of the program is loaded on demand, so a lost file can show long after the start.
  if (codeOf(error) === 'ERR_MODULE_NOT_FOUND') return 'its own files cannot be loaded, so install it again: ';
  return PROGRAMMING_ERRORS.some((kind) => error instanceof kind) ? 'internal error: ' : '';
}

function explain(error: unknown): string {
  return (
    webAssemblyFailure(error) ??
    prefixOf(error) + oneLine(createMasker(inheritedSecrets(process.env)).text(messageOf(error)), 2000)
  );
}

export class FailureHandler {
  readonly #listeners: (() => void)[] = [];
  #finished: Promise<unknown> = Promise.resolve();
  #hasFailed = false;
  #exitCode = 2;

  /** The exit code for a failure of our own, and for a command line that is wrong. */
  get exitCode(): number {
    return this.#exitCode;
  }

  /** For a hook. Claude Code takes exit code 2 as an order to block the agent; with 1 it shows our line and goes on. */
  neverBlockAgent(): void {
    this.#exitCode = 1;
  }

  /** Runs the program, and handles every error that it does not catch. */
  run(main: () => Promise<void>): void {
    const fail = (error: unknown): void => this.#fail(error);
    process.on('uncaughtException', fail).on('unhandledRejection', fail);
    this.#finished = main().catch(fail);
  }

  /** Makes output that cannot be written, as on a full disk, a failure. */
  watchOutput(stdout: NodeJS.WritableStream): void {
    stdout.on('error', (error) => {
      if (!READER_CLOSED_CODES.includes(codeOf(error) ?? ''))
        this.failAtEnd(new Error(`cannot write its output: ${messageOf(error)}`));
    });
  }

  /** `stop` should make the command clean up and return. The failure is reported after that. */
  onFailure(stop: () => void): void {
    this.#listeners.push(stop);
  }

  /** Reports an error once the command has returned, since it may be halfway through a repair. */
  failAtEnd(error: unknown): void {
    void this.#finished.then(() => this.#fail(error));
  }

  #fail(error: unknown): void {
    // Later failures are most likely consequences of the first.
    if (this.#hasFailed) return;
    this.#hasFailed = true;
    const report = (): void => {
      console.error(`mcptether: ${explain(error)}`);
      process.exit(this.#exitCode);
    };
    if (this.#listeners.length === 0) return report();
    // A line printed on the alternate screen would vanish with it, so the command closes that first.
    setTimeout(report, CLEAN_UP_TIMEOUT_MS);
    void this.#finished.then(report);
    for (const stop of this.#listeners) stop();
  }
}

/** The handler for any command but `wrap`, whose stdout is the client's connection. */
export function failureHandlerFor(command: string | undefined): FailureHandler {
  const failures = new FailureHandler();
  failures.watchOutput(process.stdout);
  if (command === 'hook') failures.neverBlockAgent();
  return failures;
}
