import type { Host } from '../../model/host.js';
import { JOURNAL_VERSION, type JournalHeader, type WrapperStatus } from '../../model/journal.js';
import { oneLine } from '../../model/text.js';
import { osOf } from '../../os/index.js';
import { pidExists } from '../../os/signals.js';
import { type ControlHandlers, ControlSocket } from './control-socket.js';
import { Journal } from './journal.js';
import type { SessionEvent } from '../session/ports.js';
import { clearOld, socketPath, wrapperId, wrappersFolder } from '../wrapper-files.js';

type PublisherSource = Omit<ControlHandlers, 'greeting'> & { status(): WrapperStatus };

/** How a wrapper shows itself to monitors: its journal and its control socket. */
export class Publisher {
  readonly #host: Host;
  readonly #source: PublisherSource;
  readonly #folder: string;
  readonly #journal: Journal;
  readonly #socket: ControlSocket;
  #published = '';
  #hasEnded = false;

  constructor(host: Host, name: string, source: PublisherSource) {
    const startedAt = Math.round(host.now() - process.uptime() * 1000);
    const { pid, ppid: parentPid } = process;
    const id = wrapperId(pid, startedAt);
    const header: JournalHeader = {
      version: JOURNAL_VERSION,
      wrapper: { id, name: oneLine(name), pid, parentPid, cwd: host.cwd, startedAt },
      procStart: osOf(host).fastLookups?.startKey(pid) ?? null,
    };
    this.#host = host;
    this.#source = source;
    this.#folder = wrappersFolder(host.home);
    this.#journal = new Journal(this.#folder, header);
    this.#socket = new ControlSocket(socketPath(this.#folder, id), {
      ...source,
      greeting: () => [
        { type: 'hello', header },
        ...this.#journal.recent.map((entry) => ({ type: 'event' as const, entry })),
        { type: 'status', status: source.status() },
      ],
    });
    // The socket comes first, so that a monitor which finds the journal can also connect.
    this.#socket.ensureListening();
  }

  /** `ended` is the journal's last word: how the server takes its dismissal is no news. */
  report(report: SessionEvent): void {
    if (this.#hasEnded) return;
    this.#hasEnded = report.kind === 'ended';
    this.#socket.broadcast({ type: 'event', entry: this.#journal.add({ at: this.#host.now(), ...report }) });
    if (this.#hasEnded) this.#socket.close();
  }

  /** Tells the monitors the status, if it has changed. */
  publish(): void {
    if (!this.#socket.isWatched) {
      this.#published = '';
      return;
    }
    const status = this.#source.status();
    const text = JSON.stringify(status);
    if (text !== this.#published) this.#socket.broadcast({ type: 'status', status });
    this.#published = text;
  }

  ensureFiles(): void {
    if (this.#hasEnded) return;
    this.#socket.ensureListening();
    this.#journal.ensureFile();
  }

  /** Keeps the folder bounded on a machine where no monitor is ever opened. */
  clearOld(): void {
    clearOld(this.#folder, this.#host.now(), (id) => pidExists(Number.parseInt(id, 10)));
  }
}
