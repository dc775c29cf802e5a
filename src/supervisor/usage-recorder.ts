import { CALL_STORE, type CallRecord, type EndedCalls, OTHER_TOOLS } from '../files/call-store.js';
import { DefinitionWatch } from '../files/known-definitions.js';
import { RecordWriter } from '../files/records/writer.js';
import type { Host } from '../model/host.js';
import { createMasker, inheritedSecrets, type Masker, secretsInTable } from '../model/mask.js';
import { isRecord } from '../model/record.js';
import { oneLine } from '../model/text.js';
import { safeToolName, summariseDefinition } from '../model/tool-definition.js';
import type { CallOutcome, SessionEvent, UsagePort } from './session/ports.js';
import { wrapperId } from './wrapper-files.js';

/**
 * Each start and end of a call is written at once, so that a kill loses nothing. A program that calls faster than any
 * model uses up this allowance, and then gets one record for each batch, which keeps the relay quick and the store small.
 */
const WRITE_ALLOWANCE = { burst: 500, perSecond: 20 };
const BATCH_MS = 50;
/** Pruning looks at every file of the store, so it waits until the reply has gone. The open file is closed then too. */
const PRUNE_DELAY_MS = 1000;
const MAX_UNLISTED_NAMES = 200;
const MAX_RUNNING_IN_RECORD = 100;
const MAX_NAME_LENGTH = 1000;

type PendingCounts = Omit<EndedCalls, 'times'> & { readonly times: Map<number, number> };

type RecorderSource = {
  /** Those of the server's command line or headers. */
  readonly secrets: () => readonly string[];
  readonly clientName: () => unknown;
  readonly project: () => string;
  readonly report: (event: SessionEvent) => void;
};

/** To a tenth of a millisecond at the finest, so that a batch has few different times. */
function rounded(ms: number): number {
  return ms < 10 ? Math.round(ms * 10) / 10 : Math.round(ms);
}

/** Stores a wrapper's calls by tool, and its server's definitions, for `mcptether tools` and the Tools pane. */
export class UsageRecorder implements UsagePort {
  readonly #host: Host;
  readonly #origin: Pick<CallRecord, 'server' | 'wrapper'>;
  readonly #source: RecorderSource;
  readonly #writer: RecordWriter;
  /** From a name as the server or the client sent it, to the name that is stored. */
  #listedNames = new Map<string, string>();
  readonly #unlistedNames = new Map<string, string>();
  readonly #running = new Map<object, string>();
  readonly #ended = new Map<string, PendingCounts>();
  #project: string | undefined;
  #definitions: DefinitionWatch | undefined;
  #unlistedMasker: Masker | undefined;
  #allowance = WRITE_ALLOWANCE.burst;
  #allowanceAt = 0;
  #batchTimer: NodeJS.Timeout | undefined;
  #isPruneScheduled = false;

  constructor(host: Host, name: string, source: RecorderSource) {
    this.#host = host;
    this.#origin = { server: oneLine(name), wrapper: wrapperId(process.pid, host.now()) };
    this.#source = source;
    this.#writer = new RecordWriter(host, CALL_STORE, { keepsOpen: true });
  }

  callStarted(call: object, tool: string): void {
    this.#running.set(call, this.storedName(tool));
    // The request goes to the server first, and is written down while that works on it.
    if (!this.#batchTimer) queueMicrotask(() => this.#save());
  }

  callEnded(call: object, outcome: CallOutcome | undefined): void {
    const tool = this.#running.get(call);
    if (tool === undefined) return;
    this.#running.delete(call);
    if (outcome) this.#count(tool, outcome);
    this.#save();
  }

  listed(definitions: readonly unknown[]): void {
    const [server, cwd] = [this.#origin.server, this.#folder];
    const masker = createMasker([...inheritedSecrets(this.#host.env), ...this.#source.secrets()]);
    const named = definitions.filter(isRecord).flatMap((definition) => {
      const { name } = definition;
      return typeof name === 'string' ? { sent: name, name: safeToolName(name, masker), definition } : [];
    });
    this.#listedNames = new Map(named.map(({ sent, name }) => [sent, name]));
    this.#definitions ??= new DefinitionWatch(this.#host, { server, cwd, seenBy: 'wrapper', client: this.#client });
    const message = this.#definitions.note(
      named.flatMap(({ name, definition }) => {
        const summary = summariseDefinition(definition);
        return summary ? { name, ...summary } : [];
      }),
    );
    if (message) this.#source.report({ kind: 'definition-changed', message });
  }

  /** The wrapper is about to exit. */
  close(): void {
    if (this.#batchTimer) this.#write();
    this.#writer.pruneIfDue();
  }

  /** Asked once, after the handshake, so that no call waits for it again. */
  get #folder(): string {
    return (this.#project ??= this.#source.project());
  }

  get #client(): string {
    const name = this.#source.clientName();
    return typeof name === 'string' ? oneLine(name, 100) : '';
  }

  /** A name that the server did not list may be anything that a model made up, so it is masked as outside text. */
  storedName(sent: string): string {
    const known = this.#listedNames.get(sent) ?? this.#unlistedNames.get(sent);
    if (known !== undefined) return known;
    if (this.#unlistedNames.size >= MAX_UNLISTED_NAMES || sent.length > MAX_NAME_LENGTH) return OTHER_TOOLS;
    const masker = (this.#unlistedMasker ??= createMasker([
      ...secretsInTable(this.#host.env),
      ...this.#source.secrets(),
    ]));
    const name = safeToolName(createMasker([]).text(masker.name(sent)), masker);
    this.#unlistedNames.set(sent, name);
    return name;
  }

  #count(tool: string, { failed, ms, resultBytes }: CallOutcome): void {
    const ended: PendingCounts = this.#ended.get(tool) ?? { tool, calls: 0, failures: 0, times: new Map() };
    this.#ended.set(tool, ended);
    ended.calls += 1;
    if (failed) ended.failures += 1;
    if (ms !== undefined) ended.times.set(rounded(ms), (ended.times.get(rounded(ms)) ?? 0) + 1);
    if (resultBytes !== undefined) ended.largestResult = Math.max(resultBytes, ended.largestResult ?? 0);
  }

  #save(): void {
    if (this.#batchTimer) return;
    const now = performance.now();
    const earned = ((now - this.#allowanceAt) / 1000) * WRITE_ALLOWANCE.perSecond;
    this.#allowance = Math.min(WRITE_ALLOWANCE.burst, this.#allowance + earned);
    this.#allowanceAt = now;
    if (this.#allowance >= 1) this.#write();
    else this.#batchTimer = setTimeout(() => this.#write(), BATCH_MS);
  }

  #write(): void {
    clearTimeout(this.#batchTimer);
    this.#batchTimer = undefined;
    this.#allowance = Math.max(0, this.#allowance - 1);
    const record: CallRecord = {
      server: this.#origin.server,
      wrapper: this.#origin.wrapper,
      cwd: this.#folder,
      client: this.#client,
      ended: [...this.#ended.values()].map((ended) => ({ ...ended, times: Object.fromEntries(ended.times) })),
      running: [...this.#running.values()].slice(0, MAX_RUNNING_IN_RECORD),
    };
    this.#ended.clear();
    this.#writer.append(`${record.server}\0${record.cwd}`, this.#host.now(), record);
    if (this.#isPruneScheduled) return;
    this.#isPruneScheduled = true;
    setTimeout(() => {
      this.#isPruneScheduled = false;
      this.#writer.close();
      this.#writer.pruneIfDue();
    }, PRUNE_DELAY_MS);
  }
}
