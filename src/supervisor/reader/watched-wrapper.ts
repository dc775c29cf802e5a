import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import type { Host } from '../../model/host.js';
import type {
  JournalEntry,
  JournalHeader,
  RestartResult,
  WrapperEvent,
  WrapperIdentity,
  WrapperStatus,
} from '../../model/journal.js';
import { type UnknownRecord, valueAt } from '../../model/record.js';
import { oneLine } from '../../model/text.js';
import { journalPath, removeFile, socketPath } from '../wrapper-files.js';
import { pidExists, readStat } from '../../os/signals.js';
import { ControlClient, type ControlOutcome } from './control-client.js';
import { readEntry, readHeader, readJournal, readStatus } from './records.js';

const GREETING_WAIT = 800;
const PING_WAIT = 2000;
/** A quiet wrapper is pinged on every so many polls. */
const PING_EVERY = 4;
/** The wrapper keeps the timeout of a listing itself. This is for its answer to arrive. */
const ANSWER_MARGIN = 500;

export type Wrapper = WrapperIdentity & {
  /** False once it has ended or its process is gone. Only its journal is left. */
  readonly alive: boolean;
  /** Its journal says that the client left, so it was not killed. */
  readonly ended: boolean;
  /** False while a live wrapper does not answer on its socket: it is stopped, or could not make one. */
  readonly answering: boolean;
  /** The last that it sent. Null if it has sent none, or is no longer alive. */
  readonly status: WrapperStatus | null;
};

export type LiveTools =
  | { readonly kind: 'listed'; readonly tools: readonly unknown[]; readonly at: number }
  | { readonly kind: 'unchanged'; readonly at: number }
  | { readonly kind: 'failed'; readonly message: string };

export type WrappersListener = {
  changed(): void;
  event(wrapper: WrapperIdentity, event: WrapperEvent): void;
};

const NOT_ANSWERING = 'its wrapper does not answer';
export const GONE = 'its wrapper has ended';

function textAt(answer: unknown, key: string): string {
  const text = valueAt(answer, key);
  return typeof text === 'string' ? oneLine(text, 1000) : 'its wrapper gave an answer that this release cannot read';
}

/** All that a monitor knows of one wrapper, from its socket while it has one and from its journal otherwise. */
export class WatchedWrapper {
  /** Undefined until either has said who it is. Replaced on every change. */
  view: Wrapper | undefined;
  alive = true;
  readonly #host: Host;
  readonly #id: string;
  readonly #journal: string;
  readonly #socket: string;
  readonly #listener: WrappersListener;
  #header: JournalHeader | undefined;
  #status: WrapperStatus | null = null;
  #ended = false;
  #answering = false;
  #client: ControlClient | undefined;
  #isClosed = false;
  #seq = 0;
  #edition = 0;
  #quietPolls = 0;
  #greeted: (() => void) | undefined;

  constructor(host: Host, folder: string, id: string, listener: WrappersListener) {
    this.#host = host;
    this.#id = id;
    this.#journal = journalPath(folder, id);
    this.#socket = socketPath(folder, id);
    this.#listener = listener;
  }

  /** Resolves at its first status, or once it is clear that none is coming soon. */
  async open(): Promise<void> {
    this.#readJournal();
    if (this.#ended) return this.#markDead();
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#greeted = resolve;
      timer = setTimeout(() => setImmediate(resolve), GREETING_WAIT);
      this.#connect();
    });
    clearTimeout(timer);
    this.#greeted = undefined;
    this.#update();
  }

  poll(): void {
    if (!this.alive) return;
    if (!this.#client) return this.#connect();
    if (!this.#answering || ++this.#quietPolls !== PING_EVERY) return;
    const client = this.#client;
    void client.ask({ type: 'ping' }, PING_WAIT).then(({ kind }) => {
      if (kind !== 'silent' || this.#quietPolls < PING_EVERY) return;
      this.#answering = false;
      client.giveUp();
      this.#update();
    });
  }

  async listTools(timeoutMs: number): Promise<LiveTools> {
    const outcome = await this.#ask({ type: 'tools', timeoutMs, known: this.#edition }, timeoutMs + ANSWER_MARGIN);
    if (outcome.kind !== 'answered') return { kind: 'failed', message: this.#failureMessage(outcome) };
    const [kind, tools, edition] = ['kind', 'tools', 'edition'].map((key) => valueAt(outcome.answer, key));
    const at = this.#host.now();
    if (kind === 'unchanged') return { kind, at };
    if (kind !== 'listed' || !Array.isArray(tools))
      return { kind: 'failed', message: textAt(outcome.answer, 'message') };
    this.#edition = Number(edition);
    return { kind, tools, at };
  }

  /** A stopped wrapper would carry out the request whenever it woke, so it has to answer a ping first. */
  async restart(): Promise<RestartResult> {
    const pinged = await this.#ask({ type: 'ping' }, 2 * PING_WAIT);
    const outcome = pinged.kind === 'answered' ? await this.#ask({ type: 'restart' }) : pinged;
    if (outcome.kind !== 'answered') return { ok: false, message: this.#failureMessage(outcome), lostCalls: 0 };
    const { answer } = outcome;
    const lostCalls = Number(valueAt(answer, 'lostCalls')) || 0;
    return { ok: valueAt(answer, 'ok') === true, message: textAt(answer, 'message'), lostCalls };
  }

  close(): void {
    this.#isClosed = true;
    this.#client?.close();
    this.#greeted?.();
  }

  async #ask(...question: Parameters<ControlClient['ask']>): Promise<ControlOutcome> {
    if (!this.alive || this.#isClosed) return { kind: 'closed' };
    return this.#client && this.#answering ? this.#client.ask(...question) : { kind: 'silent' };
  }

  #failureMessage({ kind }: ControlOutcome): string {
    return kind === 'silent' ? NOT_ANSWERING : GONE;
  }

  #connect(): void {
    try {
      this.#client = new ControlClient(this.#socket, {
        message: (message) => this.#receive(message),
        closed: (code) => this.#disconnected(code),
      });
    } catch {
      this.#disconnected('ENOENT');
    }
  }

  #receive(message: UnknownRecord): void {
    const wasAnswering = this.#answering;
    this.#quietPolls = 0;
    if (message.type === 'hello') this.#header ??= readHeader(message.header);
    else if (message.type === 'event') this.#deliver(readEntry(message.entry));
    else if (message.type === 'status') {
      this.#status = readStatus(message.status) ?? this.#status;
      this.#greeted?.();
    }
    if (message.type === 'status' || message.type === 'answer') this.#answering = true;
    if (this.#ended) this.#markDead();
    else if (message.type === 'status' || this.#answering !== wasAnswering) this.#update();
  }

  #disconnected(code: string | undefined): void {
    const wasAnswering = this.#answering;
    this.#client = undefined;
    this.#answering = false;
    if (this.#isClosed || !this.alive) return this.#greeted?.();
    // A live wrapper hangs up on a monitor that has fallen behind. Only a second try tells that from its death.
    if (wasAnswering) return this.#connect();
    this.#readJournal();
    if (this.#ended || !this.#isRunning(code)) this.#markDead();
    else this.#update();
    this.#greeted?.();
  }

  /** Without /proc there is no start time to compare, but a socket that refuses has no process behind it. */
  #isRunning(code: string | undefined): boolean {
    const pid = Number.parseInt(this.#id, 10);
    const start = this.#header?.procStart;
    if (start && this.#host.platform === 'linux') return readStat(pid)?.start === start;
    return pidExists(pid) && (code !== 'ECONNREFUSED' || !this.#header);
  }

  #markDead(): void {
    this.alive = false;
    this.#answering = false;
    this.#status = null;
    this.#client?.close();
    removeFile(this.#socket);
    this.#update();
  }

  #readJournal(): void {
    const file = readTextFile(this.#journal, MEBIBYTE);
    const journal = file.kind === 'text' ? readJournal(file.text) : undefined;
    if (journal?.header.wrapper.id !== this.#id) return;
    this.#header ??= journal.header;
    for (const entry of journal.entries) this.#deliver(entry);
  }

  #deliver(entry: JournalEntry | undefined): void {
    if (!entry || !this.#header || entry.seq <= this.#seq || this.#isClosed) return;
    const { seq, ...event } = entry;
    this.#seq = seq;
    this.#ended ||= event.kind === 'ended';
    this.#listener.event(this.#header.wrapper, event);
  }

  #update(): void {
    if (!this.#header || this.#isClosed) return;
    const { view, alive } = this;
    const [ended, answering, status] = [this.#ended, this.#answering, this.#status];
    if (view?.alive === alive && view.ended === ended && view.answering === answering && view.status === status) return;
    this.view = { ...this.#header.wrapper, alive, ended, answering, status };
    this.#listener.changed();
  }
}
