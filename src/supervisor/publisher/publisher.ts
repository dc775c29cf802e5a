import { RecordWriter } from '../../files/records/writer.js';
import { type EventOrigin, HISTORY_STORE, type HistoryRecord, streamOf } from '../../model/history.js';
import type { Host } from '../../model/host.js';
import { JOURNAL_VERSION, type JournalHeader, type WrapperIdentity, type WrapperStatus } from '../../model/journal.js';
import { oneLine } from '../../model/text.js';
import { recordOfEntry } from '../../model/wrapper-history.js';
import { processControlOf } from '../../os/process-control.js';
import { pidExists } from '../../os/signals.js';
import { type ControlHandlers, ControlSocket } from './control-socket.js';
import { Journal } from './journal.js';
import { OwnAgent } from './own-agent.js';
import type { ToolPages } from '../session/evidence.js';
import type { SessionEvent } from '../session/ports.js';
import { clearOld, wrapperId } from '../wrapper-files.js';
import { isWritable, type StateFolder } from '../../files/state-folders.js';
import { wrapperFolders } from '../wrapper-folders.js';

type PublisherSource = Omit<ControlHandlers, 'greeting'> & {
  status(): WrapperStatus;
  /** The client's last tool list: the same array until it changes. */
  toolPages(): ToolPages;
  /** From the handshake, if there has been one. */
  clientName(): unknown;
};

/** With none that can be written, the usual one is tried again later. */
function chooseFolder(host: Host): StateFolder {
  const folders = wrapperFolders(host);
  const writable = folders.find(isWritable);
  if (writable) return writable;
  const paths = oneLine(folders.map(({ path }) => path).join(', '));
  process.stderr.write(
    `mcptether wrap: no monitor can follow this server, since none of these can be written: ${paths}\n`,
  );
  return folders[0];
}

/** Makes a wrapper's events and status available to monitors, through its journal, its control socket and the history. */
export class Publisher {
  readonly #host: Host;
  readonly #source: PublisherSource;
  readonly #folder: StateFolder;
  readonly #journal: Journal;
  readonly #socket: ControlSocket;
  readonly #identity: WrapperIdentity;
  readonly #agent: OwnAgent;
  readonly #history: RecordWriter;
  #seq = 0;
  #published = '';
  #publishedPages: ToolPages | undefined;
  #hasEnded = false;

  constructor(host: Host, name: string, source: PublisherSource) {
    const startedAt = Math.round(host.now() - process.uptime() * 1000);
    const { pid, ppid: parentPid } = process;
    const id = wrapperId(pid, startedAt);
    const header: JournalHeader = {
      version: JOURNAL_VERSION,
      wrapper: { id, name: oneLine(name), pid, parentPid, cwd: host.cwd, startedAt },
      procStart: processControlOf(host).fastLookups?.startKey(pid) ?? null,
    };
    this.#host = host;
    this.#source = source;
    this.#identity = header.wrapper;
    this.#agent = new OwnAgent(host);
    this.#history = new RecordWriter(host, HISTORY_STORE);
    this.#folder = chooseFolder(host);
    this.#journal = new Journal(this.#folder, header);
    this.#socket = new ControlSocket(this.#folder, id, {
      ...source,
      greeting: () => {
        // The other monitors are brought up to date first, so that all have the same status from here on.
        const status = this.#broadcastStatus();
        return [
          { type: 'hello', header },
          ...this.#journal.recent.map((entry) => ({ type: 'event' as const, entry })),
          { type: 'fetched', pages: source.toolPages() },
          { type: 'status', status },
        ];
      },
    });
    // The socket comes first, so that a monitor which finds the journal can also connect.
    this.#socket.ensureListening();
  }

  /**
   * Records an event and sends it to the monitors. Nothing is recorded after `ended`: the server's exit is then
   * expected. `details` go only into the history.
   */
  report(event: SessionEvent, details?: Pick<HistoryRecord, 'stderr' | 'isRemote'>): void {
    if (this.#hasEnded) return;
    this.#hasEnded = event.kind === 'ended';
    const agent = this.describeAgent();
    const numbered = { seq: ++this.#seq, at: this.#host.now(), ...event, agent };
    const { at, ...record } = recordOfEntry(this.#identity, numbered, this.#host.name);
    const entry = { ...numbered, isKept: this.#history.append(streamOf(record), at, { ...record, ...details }) };
    this.#journal.add(entry);
    this.#socket.broadcast({ type: 'event', entry });
    if (this.#hasEnded) this.#socket.close();
  }

  describeAgent(): EventOrigin {
    const clientName = this.#source.clientName();
    return this.#agent.describe(typeof clientName === 'string' ? clientName : undefined);
  }

  /** Keeps the history within its limits, even if no monitor is ever opened. */
  pruneHistory(): void {
    this.#history.pruneIfDue();
  }

  /** Tells the monitors the status, if it has changed. */
  publish(): void {
    if (this.#socket.isWatched) this.#broadcastStatus();
  }

  #broadcastStatus(): WrapperStatus {
    const status = this.#source.status();
    const text = JSON.stringify(status);
    const pages = this.#source.toolPages();
    const hasNewPages = pages !== this.#publishedPages;
    if (hasNewPages) this.#socket.broadcast({ type: 'fetched', pages });
    if (hasNewPages || text !== this.#published) this.#socket.broadcast({ type: 'status', status });
    this.#publishedPages = pages;
    this.#published = text;
    return status;
  }

  /** Creates the socket and the journal again if they have been deleted. */
  ensureFiles(): void {
    if (this.#hasEnded) return;
    this.#socket.ensureListening();
    this.#journal.ensureFile();
  }

  /** Deletes old journals, so that the folder stays small even if no monitor is ever opened. */
  clearOld(): void {
    clearOld(this.#folder.path, this.#host.now(), (id) => pidExists(Number.parseInt(id, 10)));
  }
}
