import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import type { Host } from '../../model/host.js';
import type {
  JournalEntry,
  JournalHeader,
  ReportedStatus,
  RestartResult,
  WrapperIdentity,
} from '../../model/journal.js';
import { osOf } from '../../os/index.js';
import { journalPath, removeFile, socketPath } from '../wrapper-files.js';
import { pidExists } from '../../os/signals.js';
import { ControlClient, type ControlOutcome } from './control-client.js';
import { parseJournal, parseRestartAnswer, parseToolsAnswer, type ReceivedMessage } from './records.js';

const FIRST_STATUS_WAIT = 800;
const PING_WAIT = 2000;
/** A wrapper is pinged once it has sent nothing for this many polls. */
const POLLS_PER_PING = 4;
/** The wrapper enforces the timeout of a tool listing itself. This is the extra time for its answer to arrive. */
const ANSWER_MARGIN = 500;

/** One `wrap` process, as a monitor sees it. */
export type Wrapper = WrapperIdentity & {
  /** False once it has ended or its process is gone. Only its journal is left. */
  readonly alive: boolean;
  /** It exited because its client left, as opposed to being killed. */
  readonly ended: boolean;
  /** False while a live wrapper does not answer on its socket: it is suspended, or could not create the socket. */
  readonly answering: boolean;
  /** Its latest status. Null if it has sent none, or is not alive. */
  readonly status: ReportedStatus | null;
};

/** The tools of a wrapped server, asked of the instance that the agent is using. */
export type LiveTools =
  | { readonly kind: 'listed'; readonly tools: readonly unknown[]; readonly at: number }
  | { readonly kind: 'unchanged'; readonly at: number }
  | { readonly kind: 'failed'; readonly message: string };

export type WrappersListener = {
  changed(): void;
  event(wrapper: WrapperIdentity, entry: JournalEntry): void;
  /** Its process is gone, and `last` does not say that it ended. */
  killed?(wrapper: WrapperIdentity, last: JournalEntry): void;
};

const NOT_ANSWERING = 'its wrapper does not answer';
export const GONE = 'its wrapper has ended';

/** All that a monitor knows of one wrapper, from its socket while it has one and from its journal otherwise. */
export class WatchedWrapper {
  /** Undefined until the journal or the socket has identified the wrapper. A new object on every change. */
  view: Wrapper | undefined;
  alive = true;
  readonly #host: Host;
  readonly #id: string;
  readonly #journal: string;
  readonly #socket: string;
  readonly #listener: WrappersListener;
  #header: JournalHeader | undefined;
  #status: ReportedStatus | null = null;
  #toolPages: ReportedStatus['toolPages'];
  #ended = false;
  #answering = false;
  #client: ControlClient | undefined;
  #isClosed = false;
  #lastEntry: JournalEntry | undefined;
  /** The wrapper's number for the tool list that we last received, so that it need not send the same list again. */
  #edition = 0;
  #quietPolls = 0;
  #resolveOpen: (() => void) | undefined;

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
      this.#resolveOpen = resolve;
      timer = setTimeout(() => setImmediate(resolve), FIRST_STATUS_WAIT);
      this.#connect();
    });
    clearTimeout(timer);
    this.#resolveOpen = undefined;
    this.#update();
  }

  poll(): void {
    if (!this.alive) return;
    if (!this.#client) return this.#connect();
    if (!this.#answering || ++this.#quietPolls !== POLLS_PER_PING) return;
    const client = this.#client;
    void client.ask({ type: 'ping' }, PING_WAIT).then(({ kind }) => {
      if (kind !== 'silent' || this.#quietPolls < POLLS_PER_PING) return;
      this.#answering = false;
      client.giveUp();
      this.#update();
    });
  }

  async listTools(timeoutMs: number): Promise<LiveTools> {
    const outcome = await this.#ask({ type: 'tools', timeoutMs, known: this.#edition }, timeoutMs + ANSWER_MARGIN);
    if (outcome.kind !== 'answered') return { kind: 'failed', message: this.#failureMessage(outcome) };
    const answer = parseToolsAnswer(outcome.answer);
    if (answer.kind === 'failed') return answer;
    const at = this.#host.now();
    if (answer.kind === 'unchanged') return { kind: 'unchanged', at };
    this.#edition = answer.edition;
    return { kind: 'listed', tools: answer.tools, at };
  }

  /** Pings first: a suspended wrapper would otherwise carry out the restart whenever it was resumed. */
  async restart(): Promise<RestartResult> {
    const pinged = await this.#ask({ type: 'ping' }, 2 * PING_WAIT);
    const outcome = pinged.kind === 'answered' ? await this.#ask({ type: 'restart' }) : pinged;
    if (outcome.kind !== 'answered') return { ok: false, message: this.#failureMessage(outcome), lostCalls: 0 };
    return parseRestartAnswer(outcome.answer);
  }

  close(): void {
    this.#isClosed = true;
    this.#client?.close();
    this.#resolveOpen?.();
  }

  async #ask(...request: Parameters<ControlClient['ask']>): Promise<ControlOutcome> {
    if (!this.alive || this.#isClosed) return { kind: 'closed' };
    return this.#client && this.#answering ? this.#client.ask(...request) : { kind: 'silent' };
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

  #receive(message: ReceivedMessage): void {
    const wasAnswering = this.#answering;
    this.#quietPolls = 0;
    if (message.type === 'hello') this.#header ??= message.header;
    else if (message.type === 'event') this.#deliver(message.entry);
    else if (message.type === 'fetched') this.#toolPages = message.pages;
    else if (message.type === 'status') {
      if (message.status) this.#status = { ...message.status, toolPages: this.#toolPages };
      this.#resolveOpen?.();
    }
    if (message.type === 'status' || message.type === 'answer') this.#answering = true;
    if (this.#ended) this.#markDead();
    else if (message.type === 'status' || this.#answering !== wasAnswering) this.#update();
  }

  #disconnected(code: string | undefined): void {
    const wasAnswering = this.#answering;
    this.#client = undefined;
    this.#answering = false;
    if (this.#isClosed || !this.alive) return this.#resolveOpen?.();
    // A live wrapper also disconnects a monitor that has fallen behind. Only reconnecting tells that from its exit.
    if (wasAnswering) return this.#connect();
    this.#readJournal();
    if (this.#ended || !this.#isRunning(code)) this.#markDead();
    else this.#update();
    this.#resolveOpen?.();
  }

  /** Without /proc there is no start time to compare, but a socket that refuses has no process behind it. */
  #isRunning(code: string | undefined): boolean {
    const pid = Number.parseInt(this.#id, 10);
    const start = this.#header?.procStart;
    const { fastLookups } = osOf(this.#host);
    if (start && fastLookups) return fastLookups.startKey(pid) === start;
    return pidExists(pid) && (code !== 'ECONNREFUSED' || !this.#header);
  }

  #markDead(): void {
    this.alive = false;
    this.#answering = false;
    this.#status = null;
    this.#client?.close();
    removeFile(this.#socket);
    if (!this.#ended && this.#header && this.#lastEntry) this.#listener.killed?.(this.#header.wrapper, this.#lastEntry);
    this.#update();
  }

  #readJournal(): void {
    const file = readTextFile(this.#journal, MEBIBYTE);
    const journal = file.kind === 'text' ? parseJournal(file.text) : undefined;
    if (journal?.header.wrapper.id !== this.#id) return;
    this.#header ??= journal.header;
    for (const entry of journal.entries) this.#deliver(entry);
  }

  #deliver(entry: JournalEntry | undefined): void {
    if (!entry || !this.#header || entry.seq <= (this.#lastEntry?.seq ?? 0) || this.#isClosed) return;
    this.#lastEntry = entry;
    this.#ended ||= entry.kind === 'ended';
    this.#listener.event(this.#header.wrapper, entry);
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
