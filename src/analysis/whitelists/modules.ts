// The modules of a project, each evaluated once, when a constant of it is first needed.
import { realPath } from '../../files/folders.js';
import { LimitError } from '../../files/parser-limits.js';
import { readTextFile } from '../../files/text-file.js';
import { isInside } from '../../model/paths.js';
import { INSTALLED, pythonModuleFile, scriptModuleFile } from '../source/module-files.js';
import { withLineFeeds } from '../source/syntax-nodes.js';
import { Evaluator } from './evaluate.js';
import { readJsonList } from './json-list.js';
import { type Expression, type ImportExpression, needsRunning, type ParsedProgram } from './program.js';
import { MAX_LIST_BYTES } from './reference.js';
import { findUntrackedChanges } from './untracked-changes.js';
import { type StaticValue, unknown, type UnknownValue, unlessInvalidated } from './value.js';

const MAX_MODULES = 300;
/** How many re-exports a name may pass through. It also ends a circle of them. */
const MAX_HOPS = 40;

export type SourceLanguage = {
  readonly name: 'python' | 'script';
  readonly parse: (source: string, file: string) => ParsedProgram;
};

export async function loadLanguage(name: SourceLanguage['name']): Promise<SourceLanguage> {
  if (name === 'python') return { name, parse: (await import('./python-source.js')).parsePython };
  return { name, parse: (await import('./script-source.js')).parseScript };
}

export type SourceModule = {
  readonly kind: 'module';
  readonly file: string;
  readonly program: ParsedProgram;
  readonly evaluator: Evaluator;
};

/** What `module.exports` or `export default` gave. */
export function defaultExport({ evaluator, program }: SourceModule): StaticValue | undefined {
  if (program.scoping.exportNames.length === 0) return undefined;
  if (evaluator.has('default')) return evaluator.lookUp('default');
  const module = unlessInvalidated(evaluator.lookUp('module'));
  const value = module.kind === 'map' ? module.entries.get('exports') : module;
  return value?.kind === 'map' && value.entries.size === 0 && !value.invalidatedBy ? undefined : value;
}

function partOf(value: StaticValue, path: readonly string[], missing: UnknownValue): StaticValue {
  return path.reduce((holder, key) => {
    const known = unlessInvalidated(holder);
    if (known.kind === 'unknown') return { ...known, functionName: undefined };
    return (known.kind === 'map' && known.entries.get(key)) || missing;
  }, value);
}

export class Modules {
  readonly #texts = new Map<string, string | UnknownValue>();
  readonly #modules = new Map<string, SourceModule | UnknownValue>();
  #hops = 0;

  /** `entry` is the file that the reading begins with. With `within`, no file outside that folder is read. */
  constructor(
    readonly language: SourceLanguage,
    private readonly entry: string,
    private readonly within?: string,
  ) {}

  /** The other files that were read, for watching. */
  get files(): string[] {
    return [...this.#texts.keys()];
  }

  text(file: string): string | UnknownValue {
    let text = this.#texts.get(file);
    if (text === undefined) {
      if (this.#texts.size >= MAX_MODULES)
        return unknown(undefined, new LimitError('it imports too many files', String(MAX_MODULES)).message);
      const read = readTextFile(file, MAX_LIST_BYTES);
      const why = read.kind === 'unreadable' ? read.reason : 'no such file';
      text = read.kind === 'text' ? withLineFeeds(read.text) : { ...unknown(undefined, why), file };
      this.#texts.set(file, text);
    }
    return text;
  }

  load(file: string): SourceModule | UnknownValue {
    const text = this.#modules.get(file) ?? this.text(file);
    if (typeof text !== 'string') return text;
    try {
      return this.evaluate(file, text);
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      const refusal = { ...unknown(error.at, error.message), file };
      this.#modules.set(file, refusal);
      return refusal;
    }
  }

  evaluate(file: string, text: string): SourceModule {
    this.#modules.set(file, { ...unknown(undefined, 'its constants depend on a circular import'), file });
    const program = this.language.parse(text, file);
    const evaluator: Evaluator = new Evaluator(file, findUntrackedChanges(program), {
      value: (imported) => this.#import(module, imported),
      names: (name) => this.#exportedNames(file, name),
    });
    const module: SourceModule = { kind: 'module', file, program, evaluator };
    for (const statement of program.statements) evaluator.run(statement);
    this.#modules.set(file, module);
    return module;
  }

  /** The project's own file for an import, if there is one. */
  fileOf(module: string, importer: string): string | undefined {
    const file =
      this.language.name === 'python'
        ? pythonModuleFile(module, importer, this.entry)
        : scriptModuleFile(module, importer);
    if (file === undefined || (INSTALLED.test(file) && !INSTALLED.test(this.entry))) return undefined;
    return this.within === undefined || isInside(this.within, realPath(file)) ? file : undefined;
  }

  #exportedNames(importer: string, name: string): string[] | undefined {
    const file = this.fileOf(name, importer);
    const module = file === undefined ? undefined : this.load(file);
    if (module?.kind !== 'module') return undefined;
    const { evaluator, program } = module;
    if (!evaluator.has('__all__')) {
      const isPrivate = (each: string): boolean =>
        this.language.name === 'python' ? each.startsWith('_') : program.scoping.exportNames.includes(each);
      return evaluator.names().filter((each) => !isPrivate(each));
    }
    const all = unlessInvalidated(evaluator.lookUp('__all__'));
    if (all.kind !== 'list' || all.items.some(({ kind }) => kind !== 'text')) return undefined;
    return all.items.flatMap((item) => (item.kind === 'text' ? item.text : []));
  }

  /** Follows the path down through Python's packages, to the module that holds the rest of it. */
  #locate(importer: string, module: string, path: readonly string[]): { file?: string; path: readonly string[] } {
    const [first, ...rest] = path;
    if (this.language.name === 'python' && rest.length > 0) {
      const inner = this.#locate(importer, module.endsWith('.') ? module + first : `${module}.${first}`, rest);
      if (inner.file !== undefined) return inner;
    }
    return { file: this.fileOf(module, importer), path };
  }

  /** Importing a module runs it, and it may add to the list: so those that mention the name are evaluated first. */
  #runNeighbours({ file, evaluator }: SourceModule, name: string): void {
    for (const { module, path } of evaluator.imports.values()) {
      const neighbour = module === undefined ? undefined : this.#locate(file, module, [...path, name]).file;
      const text = neighbour === undefined || neighbour.endsWith('.json') ? undefined : this.text(neighbour);
      if (neighbour !== undefined && typeof text === 'string' && text.includes(name)) this.load(neighbour);
    }
  }

  #import(importer: SourceModule, { at, module, path: whole }: ImportExpression): StaticValue {
    const here = (why: string): UnknownValue => ({ ...unknown(at, why), file: importer.file });
    const { file, path } =
      module === undefined ? { file: importer.file, path: whole } : this.#locate(importer.file, module, whole);
    if (file === undefined) return here(`${module} is not a file of this project, so its constants cannot be read`);
    if (this.#hops >= MAX_HOPS) return here('this import goes round in a circle');
    const missing = here(`${module ?? 'this file'} has no constant ${path.join('.')}`.trim());
    if (file.endsWith('.json')) {
      const text = this.text(file);
      const value = typeof text === 'string' ? readJsonList(text) : text;
      return partOf(locatedIn(file, value), path[0] === 'default' ? path.slice(1) : path, missing);
    }
    this.#hops += 1;
    if (module !== undefined && path[0] !== undefined) this.#runNeighbours(importer, path[0]);
    const loaded = module === undefined ? importer : this.load(file);
    const value = loaded.kind === 'module' ? exportOf(loaded, path, missing) : loaded;
    this.#hops -= 1;
    return value;
  }
}

/** Marks all of a JSON file's value as coming from that file. */
function locatedIn(file: string, value: StaticValue): StaticValue {
  if (value.kind === 'list')
    return { kind: 'list', items: value.items.map((item) => locatedIn(file, item)), literals: [] };
  if (value.kind !== 'map') return { ...value, file };
  return { kind: 'map', entries: new Map([...value.entries].map(([key, inner]) => [key, locatedIn(file, inner)])) };
}

function exportOf(module: SourceModule, path: readonly string[], missing: UnknownValue): StaticValue {
  const [name, ...rest] = path;
  if (name !== undefined && module.evaluator.has(name)) {
    const isScript = module.program.scoping.exportNames.length > 0;
    const expression = rest.reduce<Expression>(
      (of, text) => ({
        kind: 'member',
        at: 0,
        of,
        property: text,
        key: isScript ? { kind: 'text', at: 0, text } : needsRunning(0, 'this attribute'),
      }),
      { kind: 'name', at: 0, name },
    );
    return module.evaluator.valueOf(expression);
  }
  return partOf(defaultExport(module) ?? missing, name === 'default' ? rest : path, missing);
}
