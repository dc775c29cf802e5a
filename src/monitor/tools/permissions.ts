// Which entries may be probed beside a running instance, and which must not be probed unasked. Every run shares the file.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Files } from '../../files/files.js';
import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import { writeAtomically } from '../../files/write-atomically.js';
import { type Host, stateFolder } from '../../model/host.js';
import { parseStored } from '../../files/stored.js';
import { parseJson } from '../../model/record.js';
import { permissionSchema, type StoredPermissions } from './permission-schema.js';

const NONE: StoredPermissions = { version: 1, allowAll: false, allowed: [], harmed: [] };

export class ProbePermissions {
  readonly file: string;
  /** Why the file cannot be used, as a phrase. It is then never written over. */
  fault: string | undefined;
  readonly #files = new Files();
  #stored = NONE;
  #loaded = false;
  /** Programs whose instance a probe of this run ended. They count even if the file cannot be written. */
  readonly #endedThisRun = new Set<string>();

  constructor(host: Host) {
    this.file = join(stateFolder(host.home), 'probes.json');
  }

  isAllowed(program: string): boolean {
    return this.#stored.allowAll || this.#stored.allowed.includes(program);
  }

  hasEndedInstance(program: string): boolean {
    return this.#endedThisRun.has(program) || this.#stored.harmed.includes(program);
  }

  /** Takes in what other runs have stored. Returns whether the file has changed. */
  refresh(): boolean {
    const changed = this.#files.changed();
    if (!changed && this.#loaded) return false;
    // Taking its stamp makes `changed` watch the file.
    this.#files.stamp(this.file);
    this.#read();
    return changed;
  }

  /** Allows probes of these programs beside a running instance, or of all. Rejects if that cannot be stored. */
  allow(programs?: readonly string[]): Promise<void> {
    return this.#update((stored) =>
      programs ? { ...stored, allowed: [...new Set([...stored.allowed, ...programs])] } : { ...stored, allowAll: true },
    );
  }

  /** Rejects if it cannot be stored for later runs. */
  recordEndedInstance(program: string): Promise<void> {
    this.#endedThisRun.add(program);
    return this.#update((stored) => ({ ...stored, harmed: [...new Set([...stored.harmed, program])] }));
  }

  #use(stored: StoredPermissions, fault?: string): void {
    this.#stored = stored;
    this.#loaded = true;
    this.fault = fault;
  }

  #read(): void {
    const read = readTextFile(this.file, MEBIBYTE);
    if (read.kind !== 'text') return this.#use(NONE, read.kind === 'unreadable' ? read.reason : undefined);
    const stored = parseStored(parseJson(read.text), permissionSchema, NONE.version);
    if (stored.kind === 'valid') this.#use(stored.data);
    else this.#use(NONE, stored.kind === 'newer' ? 'a newer mcptether wrote it' : 'it is damaged');
  }

  async #update(change: (stored: StoredPermissions) => StoredPermissions): Promise<void> {
    // Read again just before the write, so that what another run has stored meanwhile is kept.
    this.#read();
    if (this.fault) throw new Error(`${this.file} cannot be read: ${this.fault}`);
    const next = change(this.#stored);
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    writeAtomically(this.file, `${JSON.stringify(next, null, 2)}\n`);
    this.#use(next);
  }
}
