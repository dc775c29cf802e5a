import type { EntryLocation } from '../clients/adapter.js';
import { blankDocument, type Document, encodingQuirks, type KeyPath, type Parser } from '../files/document.js';
import { Files } from '../files/files.js';
import { resolveLinks } from '../files/identity.js';
import { parseJsonDocument } from '../files/json-document.js';
import { decode } from '../files/text-file.js';
import { valueAt } from '../model/record.js';
import { type FileChange, edited, type SyntaxOf, survivesRewriting, textOf, valueOf } from './change.js';
import { largeValue } from './edit/large-json.js';
import { type ValueEdit, editedValue, sameValue } from './edit/syntax.js';
import type { OriginalFile, OriginalFiles } from './originals.js';
import { RefusalError } from './refusal-error.js';
import { encodeLike, isWritable, sameBytes } from './store/file-bytes.js';

type DraftFile = FileChange & {
  /** Edits to a large file that `after` lacks, and the value that they give. Its bytes are made once for them all. */
  readonly pending?: { readonly edits: readonly ValueEdit[]; readonly value: unknown };
};

/**
 * The files as they will be once the repairs planned so far are made. An adapter reads it like the disk, so each
 * repair is planned on top of the last, and its outcome is checked by the client's own rules before anything is written.
 */
export class Draft extends Files {
  readonly #originals: OriginalFiles;
  readonly #syntaxOf: SyntaxOf;
  /** A path as a person would type it. */
  readonly show: (file: string) => string;
  #pages = new Map<OriginalFile, DraftFile>();
  readonly #parsed = new Map<Parser, WeakMap<Buffer, Document>>();
  #revision = 0;

  constructor(originals: OriginalFiles, syntaxOf: SyntaxOf, show: (file: string) => string) {
    super();
    this.#originals = originals;
    this.#syntaxOf = syntaxOf;
    this.show = show;
  }

  /** Differs after any edit. */
  get revision(): number {
    return this.#revision;
  }

  override document(file: string, parser: Parser): Document {
    try {
      const { after, pending } = this.#page(file);
      // Strict JSON has no quirks. Finding its line numbers and repeated keys is slow, and only `check` tells of them.
      const value = after && parser === parseJsonDocument ? (pending?.value ?? largeValue(after)) : undefined;
      if (value !== undefined) return { ...blankDocument(file), exists: true, value };
      if (after) return { ...this.#parse(after, parser), file };
    } catch {
      // The ordinary reader says what is wrong with it.
    }
    return super.document(file, parser);
  }

  override exists(path: string): boolean {
    return super.exists(path) || this.#creates(path);
  }

  override isFile(path: string): boolean {
    return super.isFile(path) || this.#creates(path);
  }

  /** Whether two paths lead to one file. */
  isSameFile(one: string, other: string): boolean {
    const original = this.#originals.known(one);
    return one === other || (original !== undefined && original === this.#originals.known(other));
  }

  /** The value at a place, as the file now has it. */
  valueAt({ file, path }: Pick<EntryLocation, 'file' | 'path'>): unknown {
    const { after, pending } = this.#page(file);
    return valueAt(pending?.value ?? valueOf(after, this.#syntaxOf(file)), ...path);
  }

  /** Notes that the plan rests on this entry: if it changes before the write, the plan is made again. */
  relyOn({ file, path }: Pick<EntryLocation, 'file' | 'path'>): void {
    const page = this.#originals.known(file) && this.#page(file);
    if (!page || page.entries.some((known: KeyPath) => sameValue(known, path))) return;
    this.#put({ ...page, entries: [...page.entries, path] });
  }

  edit(entry: Pick<EntryLocation, 'file' | 'path'>, ...edits: readonly ValueEdit[]): void {
    const { file } = entry;
    const syntax = this.#syntaxOf(file);
    const { after, pending } = this.#writable(file);
    const value = this.valueAt({ file, path: [] });
    if (value === undefined) {
      throw new RefusalError(`${this.show(file)} does not parse, so it is not written. Correct it first.`);
    }
    const outcome =
      after && largeValue(after) !== undefined
        ? { pending: { edits: [...(pending?.edits ?? []), ...edits], value: edits.reduce(editedValue, value) } }
        : { after: edited(after, syntax, edits) };
    this.relyOn(entry);
    const page = this.#page(file);
    this.#put({ ...page, ...outcome, file, syntax, edits: [...page.edits, ...edits] });
    this.#revision += 1;
  }

  /** Changes a file as plain text. */
  async rewrite(file: string, change: (text: string) => Promise<string>): Promise<'changed' | 'unchanged'> {
    const page = this.#writable(file);
    if (page.edits.length > 0) throw new RefusalError(`${this.show(file)} is already being changed. Run this again.`);
    const text = await change(textOf(page.after));
    const after = encodeLike(page.after, text);
    if (textOf(after) !== text) throw new RefusalError(`The encoding of ${this.show(file)} cannot hold the new text.`);
    this.#put({ ...page, file, after });
    this.#revision += 1;
    return sameBytes(page.after, after) ? 'unchanged' : 'changed';
  }

  /** Returns a function that takes back whatever is drafted from now on. */
  checkpoint(): () => void {
    const pages = new Map(this.#pages);
    return () => {
      this.#pages = pages;
      this.#revision += 1;
    };
  }

  /** Throws a `Refusal` if an edit to a large file turns out not to be one that can be written. */
  changes(): FileChange[] {
    for (const { pending, ...page } of this.#pages.values()) {
      if (pending && page.syntax) this.#put({ ...page, after: edited(page.after, page.syntax, pending.edits) });
    }
    return [...this.#pages.values()].filter(({ before, after }) => !sameBytes(before, after));
  }

  #creates(path: string): boolean {
    const made = [...this.#pages.values()].filter(({ before, after }) => after && !before);
    return made.some(({ target }) => target === resolveLinks(path));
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

  #page(file: string): DraftFile {
    const original = this.#originals.read(file);
    const { target, bytes } = original;
    const untouched = { file, target, before: bytes, after: bytes, syntax: undefined, edits: [], entries: [] };
    return this.#pages.get(original) ?? untouched;
  }

  #put(page: DraftFile): void {
    this.#pages.set(this.#originals.read(page.file), page);
  }

  #writable(file: string): DraftFile {
    const page = this.#page(file);
    if (!isWritable(page.target)) throw new RefusalError(`${this.show(file)} or its folder is read-only.`);
    if (page.before && !survivesRewriting(page.before)) {
      throw new RefusalError(`${this.show(file)} has bytes that are not valid in its encoding, so it is not written.`);
    }
    return page;
  }
}
