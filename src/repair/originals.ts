import { fileIdentity, isSameFile, resolveLinks } from '../files/identity.js';
import { readBytes } from './store/file-bytes.js';

/** A file as it was on the disk when a plan began. `bytes` is undefined where it does not exist. */
export type OriginalFile = { readonly target: string; readonly bytes: Buffer | undefined };

/** Reads each file once, and gives the same object for every path to it: through links, linked folders or hard links. */
export class OriginalFiles {
  readonly #byPath = new Map<string, OriginalFile>();
  readonly #byIdentity = new Map<string, OriginalFile>();

  /** Throws for a file that cannot be read. */
  read(file: string): OriginalFile {
    const original = this.#byPath.get(file) ?? this.#find(resolveLinks(file));
    this.#byPath.set(file, original);
    return original;
  }

  /** Undefined for a path that has not been read, or that names no file, such as a command-line flag. */
  known(file: string): OriginalFile | undefined {
    return this.#byPath.get(file);
  }

  #find(target: string): OriginalFile {
    // By real path first: a client that saves by renaming gives the file a new identity at any moment.
    const known = this.#byPath.get(target);
    if (known) return known;
    const identity = fileIdentity(target);
    const linked = this.#byIdentity.get(identity);
    const original = linked && isSameFile(linked.target, target) ? linked : { target, bytes: readBytes(target) };
    this.#byIdentity.set(identity, original);
    this.#byPath.set(target, original);
    return original;
  }
}
