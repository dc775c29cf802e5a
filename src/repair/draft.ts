import type { EntryLocation } from '../clients/adapter.js';
import { blankDocument, type Document, encodingQuirks, type KeyPath, type Parser } from '../files/document.js';
import { Files } from '../files/files.js';
import { resolveLinks } from '../files/identity.js';
import { parseJsonDocument } from '../files/json-document.js';
import { decode } from '../files/text-file.js';
import { valueAt } from '../model/record.js';
import { type FileChange, editBytes, type SyntaxOf, isValidInEncoding, textOf, valueOf } from './change.js';
import { largeValue } from './edit/large-json.js';
import { type ValueEdit, editedValue, sameValue } from './edit/syntax.js';
import { nameKey } from './one-server-view.js';
import type { OriginalFile, OriginalFiles } from './originals.js';
import { RefusalError } from './refusal-error.js';
import { encodeLike, isWritable, sameBytes } from './store/file-bytes.js';

type DraftFile = FileChange & {
  /** Edits that are not yet in `after`, and the value they give. `changes` applies them in one pass. */
  readonly pending?: { readonly edits: readonly ValueEdit[]; readonly value: unknown };
};

/**
 * An in-memory view of the files with the planned edits applied. A client adapter reads it as it reads the disk, so
 * each step is planned on top of the last, and its outcome is checked by the client's own rules before anything is
 * written.
 */
export class Draft extends Files {
  readonly #originals: OriginalFiles;
  readonly #syntaxOf: SyntaxOf;
  /** Shortens a path for a message. */
  readonly displayPath: (file: string) => string;
  #files = new Map<OriginalFile, DraftFile>();
  readonly #parsed = new Map<Parser, WeakMap<Buffer, Document>>();
  readonly #editedNames = new Set<string>();
  readonly #writesAtOnce: boolean;
  #revision = 0;

  /** With `writesAtOnce`, an edit to a small file goes into its text at once, and so is refused at once if it cannot. */
  constructor(
    originals: OriginalFiles,
    syntaxOf: SyntaxOf,
    displayPath: (file: string) => string,
    writesAtOnce = false,
  ) {
    super();
    this.#writesAtOnce = writesAtOnce;
    this.#originals = originals;
    this.#syntaxOf = syntaxOf;
    this.displayPath = displayPath;
  }

  /** Goes up with every edit or rollback, so that callers can cache what they derive from the draft. */
  get revision(): number {
    return this.#revision;
  }

  override document(file: string, parser: Parser): Document {
    try {
      const { after, pending } = this.#draftFile(file);
      // A large file of strict JSON skips the full parser. That one also finds line numbers and repeated keys, which is
      // slow and which a repair does not need.
      const large = after && parser === parseJsonDocument ? largeValue(after) : undefined;
      if (large !== undefined) return { ...blankDocument(file), exists: true, value: pending?.value ?? large };
      if (after) return { ...this.#parse(after, parser), ...(pending && { value: pending.value }), file };
    } catch {
      // The file is unreadable. Fall through to the disk reader, which reports why.
    }
    return super.document(file, parser);
  }

  override exists(path: string): boolean {
    return super.exists(path) || this.#willCreate(path);
  }

  override isFile(path: string): boolean {
    return super.isFile(path) || this.#willCreate(path);
  }

  /** Whether an entry of this name has been edited, even if that was rolled back. */
  hasEdited(name: string): boolean {
    return this.#editedNames.has(nameKey(name));
  }

  /** Whether two paths lead to one file. */
  isSameFile(one: string, other: string): boolean {
    const original = this.#originals.known(one);
    return one === other || (original !== undefined && original === this.#originals.known(other));
  }

  /** The value at a key path, with the edits so far applied. */
  valueAt({ file, path }: Pick<EntryLocation, 'file' | 'path'>): unknown {
    const { after, pending } = this.#draftFile(file);
    return valueAt(pending?.value ?? valueOf(after, this.#syntaxOf(file)), ...path);
  }

  /** Records that the plan depends on this entry: if it changes on disk before the write, the plan is made again. */
  dependOn({ file, path }: Pick<EntryLocation, 'file' | 'path'>): void {
    const draftFile = this.#originals.known(file) && this.#draftFile(file);
    if (!draftFile || draftFile.entries.some((known: KeyPath) => sameValue(known, path))) return;
    this.#put({ ...draftFile, entries: [...draftFile.entries, path] });
  }

  edit(entry: Pick<EntryLocation, 'file' | 'path'>, ...edits: readonly ValueEdit[]): void {
    const { file } = entry;
    const syntax = this.#syntaxOf(file);
    const { after, pending } = this.#writable(file);
    const value = this.valueAt({ file, path: [] });
    if (value === undefined) {
      throw new RefusalError(`${this.displayPath(file)} does not parse, so it is not written. Correct it first.`);
    }
    const outcome =
      after && (!this.#writesAtOnce || largeValue(after) !== undefined)
        ? { pending: { edits: [...(pending?.edits ?? []), ...edits], value: edits.reduce(editedValue, value) } }
        : { after: editBytes(after, syntax, edits) };
    this.dependOn(entry);
    this.#editedNames.add(nameKey(entry.path.at(-1) ?? ''));
    const draftFile = this.#draftFile(file);
    this.#put({ ...draftFile, ...outcome, file, syntax, edits: [...draftFile.edits, ...edits] });
    this.#revision += 1;
  }

  /** Changes a file as plain text. */
  async rewrite(file: string, change: (text: string) => Promise<string>): Promise<'changed' | 'unchanged'> {
    const draftFile = this.#writable(file);
    if (draftFile.edits.length > 0)
      throw new RefusalError(`${this.displayPath(file)} is already being changed. Run this again.`);
    const text = await change(textOf(draftFile.after));
    const after = encodeLike(draftFile.after, text);
    if (textOf(after) !== text)
      throw new RefusalError(`The encoding of ${this.displayPath(file)} cannot hold the new text.`);
    this.#put({ ...draftFile, file, after });
    this.#revision += 1;
    return sameBytes(draftFile.after, after) ? 'unchanged' : 'changed';
  }

  /** Returns a function that rolls back every edit made after this call. */
  checkpoint(): () => void {
    const files = new Map(this.#files);
    return () => {
      this.#files = files;
      this.#revision += 1;
    };
  }

  /** The files that differ from the disk. Throws a `RefusalError` if a pending edit cannot be made. */
  changes(): FileChange[] {
    for (const { pending, ...draftFile } of this.#files.values()) {
      if (pending && draftFile.syntax)
        this.#put({ ...draftFile, after: editBytes(draftFile.after, draftFile.syntax, pending.edits) });
    }
    return [...this.#files.values()].filter(({ before, after }) => !sameBytes(before, after));
  }

  #willCreate(path: string): boolean {
    const created = [...this.#files.values()].filter(({ before, after }) => after && !before);
    return created.some(({ target }) => target === resolveLinks(path));
  }

  #parse(bytes: Buffer, parser: Parser): Document {
    const documents = this.#parsed.get(parser) ?? new WeakMap<Buffer, Document>();
    this.#parsed.set(parser, documents);
    let document = documents.get(bytes);
    if (!document) {
      const { text, encoding } = decode(bytes);
      const parsed = parser(text);
      document = { ...parsed, file: '', exists: true, quirks: [...encodingQuirks(encoding), ...parsed.quirks] };
      documents.set(bytes, document);
    }
    return document;
  }

  #draftFile(file: string): DraftFile {
    const original = this.#originals.read(file);
    const { target, bytes } = original;
    const untouched = { file, target, before: bytes, after: bytes, syntax: undefined, edits: [], entries: [] };
    return this.#files.get(original) ?? untouched;
  }

  #put(draftFile: DraftFile): void {
    this.#files.set(this.#originals.read(draftFile.file), draftFile);
  }

  #writable(file: string): DraftFile {
    const draftFile = this.#draftFile(file);
    if (!isWritable(draftFile.target)) throw new RefusalError(`${this.displayPath(file)} or its folder is read-only.`);
    if (draftFile.before && !isValidInEncoding(draftFile.before)) {
      throw new RefusalError(
        `${this.displayPath(file)} has bytes that are not valid in its encoding, so it is not written.`,
      );
    }
    return draftFile;
  }
}
