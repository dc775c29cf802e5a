// Which entries may be probed beside a running instance, and which must not be probed unasked. Every run shares the file.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Files } from '../../files/files.js';
import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import { type Host, stateFolder } from '../../model/host.js';
import { parseJson, valueAt } from '../../model/record.js';
import type { permissionSchema, StoredPermissions } from './permission-schema.js';

const NONE: StoredPermissions = { version: 1, allowAll: false, allowed: [], harmed: [] };

async function loadSchema(): Promise<typeof permissionSchema> {
  return (await import('./permission-schema.js')).permissionSchema;
}

export class ProbePermissions {
  readonly file: string;
  /** Why the file cannot be used, as a phrase. It is then never written over. */
  fault: string | undefined;
  readonly #files = new Files();
  #stored = NONE;
  #loaded = false;
  /** Harm that this run did. It counts even if the file cannot be written. */
  readonly #harmed = new Set<string>();

  constructor(host: Host) {
    this.file = join(stateFolder(host.home), 'probes.json');
  }

  isAllowed(program: string): boolean {
    return this.#stored.allowAll || this.#stored.allowed.includes(program);
  }

  wasHarmed(program: string): boolean {
    return this.#harmed.has(program) || this.#stored.harmed.includes(program);
  }

  /** Takes in what other runs have stored. Resolves to whether the file has changed. */
  async refresh(): Promise<boolean> {
    const changed = this.#files.changed();
    if (!changed && this.#loaded) return false;
    // Most homes have no such file, and are spared loading the schema.
    if (this.#files.stamp(this.file) !== 'missing') this.#read(await loadSchema());
    else this.#use(NONE);
    return changed;
  }

  /** With no programs, agrees for all. Rejects if that cannot be stored. */
  allow(programs?: readonly string[]): Promise<void> {
    return this.#update((stored) =>
      programs ? { ...stored, allowed: [...new Set([...stored.allowed, ...programs])] } : { ...stored, allowAll: true },
    );
  }

  /** Rejects if it cannot be stored for later runs. */
  recordHarm(program: string): Promise<void> {
    this.#harmed.add(program);
    return this.#update((stored) => ({ ...stored, harmed: [...new Set([...stored.harmed, program])] }));
  }

  #use(stored: StoredPermissions, fault?: string): void {
    this.#stored = stored;
    this.#loaded = true;
    this.fault = fault;
  }

  #read(schema: typeof permissionSchema): void {
    const read = readTextFile(this.file, MEBIBYTE);
    if (read.kind !== 'text') return this.#use(NONE, read.kind === 'unreadable' ? read.reason : undefined);
    const value = parseJson(read.text);
    const { data } = schema.safeParse(value);
    if (data) return this.#use(data);
    const newer = Number(valueAt(value, 'version')) > NONE.version;
    this.#use(NONE, newer ? 'a newer mcptether wrote it' : 'it is damaged');
  }

  async #update(change: (stored: StoredPermissions) => StoredPermissions): Promise<void> {
    // Read again just before the write, so that what another run has stored meanwhile is kept.
    this.#read(await loadSchema());
    if (this.fault) throw new Error(`${this.file} cannot be read: ${this.fault}`);
    const next = change(this.#stored);
    const temporary = `${this.file}.${process.pid}`;
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(temporary, `${JSON.stringify(next, null, 2)}\n`, { mode: 0o600 });
      renameSync(temporary, this.file);
    } finally {
      rmSync(temporary, { force: true });
    }
    this.#use(next);
  }
}
