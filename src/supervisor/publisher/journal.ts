import { closeSync, constants, existsSync, openSync, renameSync, writeFileSync } from 'node:fs';
import type { JournalEntry, JournalHeader } from '../../model/journal.js';
import { journalPath, removeFile } from '../wrapper-files.js';
import { makeStateFolder, type StateFolder } from '../../files/state-folders.js';

/** When the file would grow past this, it is rewritten with only the recent events, which take at most half as much. */
const MAX_BYTES = 128 * 1024;

const lineOf = (value: unknown): string => `${JSON.stringify(value)}\n`;

/** A wrapper's events, as a file of JSON lines. Write errors are swallowed, since they must not interrupt the relay. */
export class Journal {
  readonly #folder: StateFolder;
  readonly #path: string;
  readonly #header: JournalHeader;
  readonly #recent: { readonly entry: JournalEntry; readonly bytes: number }[] = [];
  #recentBytes = 0;
  /** The file's size. Undefined while it is missing or out of date. */
  #fileBytes: number | undefined;

  constructor(folder: StateFolder, header: JournalHeader) {
    this.#folder = folder;
    this.#path = journalPath(folder.path, header.wrapper.id);
    this.#header = header;
  }

  get recent(): JournalEntry[] {
    return this.#recent.map(({ entry }) => entry);
  }

  add(entry: JournalEntry): void {
    const line = lineOf(entry);
    const bytes = Buffer.byteLength(line);
    this.#recent.push({ entry, bytes });
    this.#recentBytes += bytes;
    while (this.#recentBytes > MAX_BYTES / 2) this.#recentBytes -= this.#recent.shift()?.bytes ?? 0;
    const size = (this.#fileBytes ?? MAX_BYTES) + bytes;
    if (size <= MAX_BYTES && this.#append(line)) this.#fileBytes = size;
    else this.#rewrite();
  }

  /** Writes the file again if it was deleted, or if a write failed. */
  ensureFile(): void {
    if (this.#fileBytes === undefined || !existsSync(this.#path)) this.#rewrite();
  }

  #append(line: string): boolean {
    try {
      // Without O_CREAT, since a new file would lack its header.
      const file = openSync(this.#path, constants.O_WRONLY | constants.O_APPEND);
      try {
        writeFileSync(file, line);
      } finally {
        closeSync(file);
      }
      return true;
    } catch {
      return false;
    }
  }

  /** Writes a temporary file and renames it, so that a reader never sees half a file. */
  #rewrite(): void {
    const text = [this.#header, ...this.recent].map(lineOf).join('');
    const temporary = `${this.#path}.new`;
    try {
      makeStateFolder(this.#folder);
      writeFileSync(temporary, text, { mode: 0o600 });
      renameSync(temporary, this.#path);
      this.#fileBytes = Buffer.byteLength(text);
    } catch {
      removeFile(temporary);
      this.#fileBytes = undefined;
    }
  }
}
