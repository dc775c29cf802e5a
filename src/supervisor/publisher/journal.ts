import { closeSync, constants, existsSync, openSync, renameSync, writeFileSync } from 'node:fs';
import type { JournalEntry, JournalHeader, WrapperEvent } from '../../model/journal.js';
import { journalPath, makeFolder, removeFile } from '../wrapper-files.js';

/** The file is cut back to the recent events, which take at most half of this. */
const MAX_BYTES = 128 * 1024;

const lineOf = (value: unknown): string => `${JSON.stringify(value)}\n`;

/** A wrapper's events on disk. No failure to write ever reaches the caller: relaying matters more. */
export class Journal {
  readonly #folder: string;
  readonly #path: string;
  readonly #header: JournalHeader;
  readonly #recent: { readonly entry: JournalEntry; readonly bytes: number }[] = [];
  #recentBytes = 0;
  #seq = 0;
  /** Undefined while the file is missing or lacks something. */
  #fileBytes: number | undefined;

  constructor(folder: string, header: JournalHeader) {
    this.#folder = folder;
    this.#path = journalPath(folder, header.wrapper.id);
    this.#header = header;
  }

  get recent(): JournalEntry[] {
    return this.#recent.map(({ entry }) => entry);
  }

  add(event: WrapperEvent): JournalEntry {
    const entry = { seq: ++this.#seq, ...event };
    const line = lineOf(entry);
    const bytes = Buffer.byteLength(line);
    this.#recent.push({ entry, bytes });
    this.#recentBytes += bytes;
    while (this.#recentBytes > MAX_BYTES / 2) this.#recentBytes -= this.#recent.shift()?.bytes ?? 0;
    const size = (this.#fileBytes ?? MAX_BYTES) + bytes;
    if (size <= MAX_BYTES && this.#append(line)) this.#fileBytes = size;
    else this.#rewrite();
    return entry;
  }

  /** Brings the file back after it was deleted, or after the disk was full. */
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

  /** A reader sees the old file or the new, never half of one. */
  #rewrite(): void {
    const text = [this.#header, ...this.recent].map(lineOf).join('');
    const draft = `${this.#path}.new`;
    try {
      makeFolder(this.#folder);
      writeFileSync(draft, text, { mode: 0o600 });
      renameSync(draft, this.#path);
      this.#fileBytes = Buffer.byteLength(text);
    } catch {
      removeFile(draft);
      this.#fileBytes = undefined;
    }
  }
}
