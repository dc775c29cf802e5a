import { createBlockMasker } from '../../model/mask.js';
import { count, oneLine } from '../../model/text.js';
import { toBuffer } from '../../protocol/bytes.js';
import type { Cancel, SessionPorts, SessionEvent } from './ports.js';

/** So many events of one kind are logged in a window. The rest become one line at its end. */
const MAX_EVENTS_PER_WINDOW = 5;
const WINDOW = 10_000;
/** A server that prints its result does so just before it replies, and only the reply shows what to blank out. */
const REPLY_WAIT = 100;
const MAX_LOGGED_BYTES = 16 * 1024;

const REMEDIES = {
  'stdout-noise': 'Stdout carries the protocol. Send logs and banners to stderr.',
  dropped: 'The server should answer each request once, in valid JSON, and send no progress after the answer.',
  oversize: 'Have the tool return less at a time, or raise --max-message if the client can take it.',
} as const;

type DropKind = keyof typeof REMEDIES;

/** Data is left out of a quotation: it is as likely as not a tool's arguments or result. */
function quotation(text: string): string {
  return oneLine(text.replace(/([{[])\s*(?:["'{]|\w+: ).*$/s, '$1…').replace(/^.*"[}\]]*[,}\]]["}\]].*$/s, '…}'), 200);
}

/** Counts and logs what was kept from the client, without letting a flood fill the journal. */
export class DroppedOutput {
  noise = 0;
  dropped = 0;
  readonly #ports: SessionPorts;
  readonly #windows = new Map<DropKind, { seen: number; readonly stop: Cancel }>();
  readonly #unlogged: string[] = [];
  readonly #maskBlocks = createBlockMasker();
  #stopWait: Cancel | undefined;

  constructor(ports: SessionPorts) {
    this.#ports = ports;
  }

  text(bytes: readonly Buffer[], duringCall: boolean): void {
    const text = toBuffer(bytes);
    this.noise += 1;
    this.#ports.divert(text);
    // A private key may begin on a line that is not logged.
    const line = this.#maskBlocks(text.toString('utf8', 0, MAX_LOGGED_BYTES).trimEnd());
    if (!this.#admits('stdout-noise')) return;
    this.#unlogged.push(line);
    if (duringCall) this.#stopWait ??= this.#ports.clock.after(REPLY_WAIT, () => this.#logText());
    else this.#logText();
  }

  drop(kind: 'dropped' | 'oversize', message: string): void {
    this.dropped += 1;
    if (this.#admits(kind)) this.#log(kind, message);
  }

  flush(): void {
    this.#logText();
    for (const kind of this.#windows.keys()) this.#endWindow(kind);
  }

  #logText(): void {
    this.#stopWait?.();
    this.#stopWait = undefined;
    for (const text of this.#unlogged.splice(0)) {
      this.#log('stdout-noise', `printed on stdout: ${quotation(this.#ports.mask(text))}`);
    }
  }

  #admits(kind: DropKind): boolean {
    const window = this.#windows.get(kind) ?? {
      seen: 0,
      stop: this.#ports.clock.after(WINDOW, () => this.#endWindow(kind)),
    };
    this.#windows.set(kind, window);
    return ++window.seen <= MAX_EVENTS_PER_WINDOW;
  }

  #endWindow(kind: DropKind): void {
    const window = this.#windows.get(kind);
    this.#windows.delete(kind);
    window?.stop();
    const more = (window?.seen ?? 0) - MAX_EVENTS_PER_WINDOW;
    if (more <= 0) return;
    const isText = kind === 'stdout-noise';
    this.#log(
      kind,
      isText ? `printed ${count(more, 'more line')} on stdout` : `dropped ${count(more, 'more message')}`,
    );
  }

  #log(kind: DropKind, message: string): void {
    const cause: SessionEvent['cause'] = kind === 'stdout-noise' ? kind : 'protocol';
    this.#ports.report({ kind, message, cause, remedy: REMEDIES[kind] });
  }
}
