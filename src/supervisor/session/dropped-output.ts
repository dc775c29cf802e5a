import { CONTENT_LENGTH_FRAMING, CONTENT_LENGTH_HEADER } from '../../model/causes/client-patterns.js';
import { createBlockMasker } from '../../model/mask.js';
import { count, oneLine } from '../../model/text.js';
import { toBuffer } from '../../protocol/bytes.js';
import type { Cancel, SessionPorts, SessionEvent } from './ports.js';

/** Further events of one kind in the same window are summed up in one event at its end. */
const MAX_EVENTS_PER_WINDOW = 5;
const WINDOW_MS = 10_000;
/**
 * Text printed during a call is logged only after this long. It may quote the result, which can be masked only once the
 * reply is in.
 */
const REPLY_WAIT = 100;
const MAX_LOGGED_BYTES = 16 * 1024;

const REMEDIES = {
  'stdout-noise': 'Stdout carries the protocol. Send logs and banners to stderr.',
  dropped: 'The server should answer each request once, in valid JSON, and send no progress after the answer.',
  oversize: 'Have the tool return less at a time, or raise --max-message if the client can take it.',
} as const;

type DropKind = keyof typeof REMEDIES;

/**
 * Shortens a line for the journal, leaving out anything that looks like JSON: it may be a tool's arguments or result.
 */
function quotation(text: string): string {
  return oneLine(text.replace(/([{[])\s*(?:["'{]|\w+: ).*$/s, '$1…').replace(/^.*"[}\]]*[,}\]]["}\]].*$/s, '…}'), 200);
}

/** Counts and logs the output that is not forwarded, with a rate limit so that a flood cannot fill the journal. */
export class DroppedOutput {
  /** Lines on stdout that were not JSON-RPC. */
  noise = 0;
  /** Messages that were too large, malformed, duplicated or late. */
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
    // Every line goes through the masker, logged or not, since it has to see where a private key begins.
    const line = this.#maskBlocks(text.toString('utf8', 0, MAX_LOGGED_BYTES).trimEnd());
    if (!this.#mayLog('stdout-noise')) return;
    this.#unlogged.push(line);
    if (duringCall) this.#stopWait ??= this.#ports.clock.after(REPLY_WAIT, () => this.#logText());
    else this.#logText();
  }

  drop(kind: 'dropped' | 'oversize', message: string): void {
    this.dropped += 1;
    if (this.#mayLog(kind)) this.#log(kind, message);
  }

  flush(): void {
    this.#logText();
    for (const kind of this.#windows.keys()) this.#endWindow(kind);
  }

  #logText(): void {
    this.#stopWait?.();
    this.#stopWait = undefined;
    for (const text of this.#unlogged.splice(0)) {
      const remedy = CONTENT_LENGTH_HEADER.test(text) ? CONTENT_LENGTH_FRAMING.remedy : undefined;
      this.#log('stdout-noise', `printed on stdout: ${quotation(this.#ports.mask(text))}`, remedy);
    }
  }

  #mayLog(kind: DropKind): boolean {
    const window = this.#windows.get(kind) ?? {
      seen: 0,
      stop: this.#ports.clock.after(WINDOW_MS, () => this.#endWindow(kind)),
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

  #log(kind: DropKind, message: string, remedy: string = REMEDIES[kind]): void {
    const cause: SessionEvent['cause'] = kind === 'stdout-noise' ? kind : 'protocol';
    this.#ports.report({ kind, message, cause, remedy });
  }
}
