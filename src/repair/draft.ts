import type { Place } from '../clients/adapter.js';
import { blankDocument, type Document, encodingQuirks, type KeyPath, type Parser } from '../files/document.js';
import { Files } from '../files/files.js';
import { parseJsonDocument } from '../files/json-document.js';
import { decode } from '../files/text-file.js';
import { valueAt } from '../model/record.js';
import { type Change, edited, type SyntaxOf, survivesRewriting, textOf, valueOf } from './change.js';
import { largeValue } from './edit/large-json.js';
import { type Edit, sameValue } from './edit/syntax.js';
import { Refusal } from './refusal.js';
import { encodeLike, isWritable, readBytes, sameBytes, targetOf } from './store/stored-file.js';

/**
 * The files as they will be once the repairs planned so far are made. An adapter reads it like the disk, so each
 * repair is planned on top of the last, and its outcome is checked by the client's own rules before anything is written.
 */
export class Draft extends Files {
  readonly #syntaxOf: SyntaxOf;
  /** A path as a person would type it. */
  readonly show: (file: string) => string;
  /** By real path. */
  #pages = new Map<string, Change>();
  readonly #parsed = new WeakMap<Buffer, Document>();
  #revision = 0;

  constructor(syntaxOf: SyntaxOf, show: (file: string) => string) {
    super();
    this.#syntaxOf = syntaxOf;
    this.show = show;
  }

  /** Differs after any edit. */
  get revision(): number {
    return this.#revision;
  }

  override document(file: string, parser: Parser): Document {
    try {
      const { after } = this.#page(file);
      if (after) return { ...this.#parse(after, parser), file };
    } catch {
      // The ordinary reader says what is wrong with it.
    }
    return super.document(file, parser);
  }

  override exists(path: string): boolean {
    return super.exists(path) || this.#pages.get(targetOf(path))?.after !== undefined;
  }

  /** The value at a place, as the file now has it. */
  valueAt({ file, path }: Pick<Place, 'file' | 'path'>): unknown {
    return valueAt(valueOf(this.#page(file).after, this.#syntaxOf(file)), ...path);
  }

  /** Notes that the plan rests on this entry: if it changes before the write, the plan is made again. */
  relyOn({ file, path }: Pick<Place, 'file' | 'path'>): void {
    const page = this.#pages.get(targetOf(file));
    if (!page || page.entries.some((known: KeyPath) => sameValue(known, path))) return;
    this.#pages.set(page.target, { ...page, entries: [...page.entries, path] });
  }

  edit(entry: Pick<Place, 'file' | 'path'>, ...edits: readonly Edit[]): void {
    const { file } = entry;
    const syntax = this.#syntaxOf(file);
    if (valueOf(this.#writable(file).after, syntax) === undefined) {
      throw new Refusal(`${this.show(file)} does not parse, so it is not written. Correct it first.`);
    }
    this.relyOn(entry);
    const page = this.#page(file);
    const after = edited(page.after, syntax, edits);
    this.#pages.set(page.target, { ...page, file, syntax, after, edits: [...page.edits, ...edits] });
    this.#revision += 1;
  }

  /** Changes a file as plain text. */
  async rewrite(file: string, change: (text: string) => Promise<string>): Promise<'changed' | 'unchanged'> {
    const page = this.#writable(file);
    if (page.edits.length > 0) throw new Refusal(`${this.show(file)} is already being changed. Run this again.`);
    const text = await change(textOf(page.after));
    const after = encodeLike(page.after, text);
    if (textOf(after) !== text) throw new Refusal(`The encoding of ${this.show(file)} cannot hold the new text.`);
    this.#pages.set(page.target, { ...page, file, after });
    return sameBytes(page.after, after) ? 'unchanged' : 'changed';
  }

  /** Returns a function that takes back whatever is drafted from now on. */
  mark(): () => void {
    const pages = new Map(this.#pages);
    return () => {
      this.#pages = pages;
      this.#revision += 1;
    };
  }

  changes(): Change[] {
    return [...this.#pages.values()].filter(({ before, after }) => !sameBytes(before, after));
  }

  #parse(bytes: Buffer, parser: Parser): Document {
    // Strict JSON has no quirks. Finding its line numbers and repeated keys is slow, and only `check` tells of them.
    const value = parser === parseJsonDocument ? largeValue(bytes) : undefined;
    if (value !== undefined) return { ...blankDocument(''), exists: true, value };
    let document = this.#parsed.get(bytes);
    if (!document) {
      const { text, encoding } = decode(bytes);
      const parsed = parser(text);
      document = { ...parsed, file: '', exists: true, quirks: [...encodingQuirks(encoding), ...parsed.quirks] };
      this.#parsed.set(bytes, document);
    }
    return document;
  }

  #page(file: string): Change {
    const target = targetOf(file);
    let page = this.#pages.get(target);
    if (!page) {
      const before = readBytes(target);
      page = { file, target, before, after: before, syntax: undefined, edits: [], entries: [] };
      this.#pages.set(target, page);
    }
    return page;
  }

  #writable(file: string): Change {
    const page = this.#page(file);
    if (!isWritable(page.target)) throw new Refusal(`${this.show(file)} or its folder is read-only.`);
    if (page.before && !survivesRewriting(page.before)) {
      throw new Refusal(`${this.show(file)} has bytes that are not valid in its encoding, so it is not written.`);
    }
    return page;
  }
}
