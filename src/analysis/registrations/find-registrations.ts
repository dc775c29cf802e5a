// The tools that a server's source registers with the Python SDK, FastMCP or the TypeScript SDK.
import type { SyntaxNode } from '@lezer/common';
import { positionOf } from '../../files/text-file.js';
import { ancestorsOf, findAll, nearest, textOf } from '../source/syntax-nodes.js';
import { loadLanguage, Modules, type SourceLanguage, type SourceModule } from '../whitelists/modules.js';
import type { StaticValue } from '../whitelists/value.js';
import { argumentOf, type Call, callsIn, functionNameOf, PossibleValues } from './possible-values.js';

export type RegistrationJob = {
  readonly kind: 'registrations';
  readonly language: SourceLanguage['name'];
  readonly files: readonly string[];
  /** All of the files' text, for searching. */
  readonly text: string;
};

export type RegisteredTool = {
  readonly name: string;
  /** Tells the server objects of one program apart. Undefined where it is not known which one has the tool. */
  readonly owner?: string;
  /** It may be left unregistered for a reason other than its name, such as a feature flag. */
  readonly optional: boolean;
};

export type Registrations = {
  readonly kind: 'registrations';
  readonly tools: readonly RegisteredTool[];
  /** The places that register a tool whose name cannot be read. */
  readonly computed: readonly { readonly file: string; readonly line: number }[];
};

/** Undefined stands for a name that cannot be read. */
type Names = (string | undefined)[];
type Mount = { readonly child: string; readonly parent?: string; readonly prefix: string };

const MAX_MOUNT_DEPTH = 5;
const textIn = (value: StaticValue): string | undefined => (value.kind === 'text' ? value.text : undefined);
const functionIn = (value: StaticValue): string | undefined =>
  value.kind === 'unknown' ? value.functionName : undefined;

class RegistrationFinder {
  readonly #values: PossibleValues;
  readonly #tools: RegisteredTool[] = [];
  readonly #computed: { file: string; line: number }[] = [];
  readonly #mounts: Mount[] = [];

  constructor(
    private readonly job: RegistrationJob,
    private readonly modules: Modules,
  ) {
    this.#values = new PossibleValues(modules, job.files);
  }

  find(): Registrations {
    const isPython = this.job.language === 'python';
    for (const module of this.#values.modulesWith(/tool|mount|import_server|inputSchema/i)) {
      for (const call of callsIn(module)) {
        if (isPython && /\.(?:mount|import_server)$/.test(call.callee)) this.#mount(call);
        const names = isPython ? this.#pythonNames(call) : this.#scriptNames(call);
        if (names) this.#add(module, call.node, names, this.#receiver(call));
      }
      if (!isPython) this.#definitions(module);
    }
    return {
      kind: 'registrations',
      tools: this.#tools.flatMap((tool) => this.#mounted(tool, 0)),
      computed: this.#computed,
    };
  }

  #pythonNames(call: Call): Names | undefined {
    const { module, node, callee, decorated, args } = call;
    const valuesAt = (position: number, keyword?: string): StaticValue[] | undefined => {
      const argument = argumentOf(call, position, keyword);
      return argument && argument.name !== 'None' ? this.#values.of(module, argument) : undefined;
    };
    if (/(?:^|\.)Tool$/.test(callee)) return valuesAt(-1, 'name')?.map(textIn);
    const isDecorator =
      callee.endsWith('.tool') ||
      (callee === 'tool' && module.evaluator.imports.get('tool')?.module?.startsWith('fastmcp'));
    if (!isDecorator && !/\.add_tool$|Tool\.from_function$/.test(callee)) return undefined;
    // `add_tool(Tool.from_function(f))` is found at the inner call.
    if (/^[\w.]*Tool(?:\.from_function)?\(/.test(textOf(module.program.source, args[0]?.[0]))) return undefined;
    const named = valuesAt(isDecorator ? -1 : 1, 'name');
    if (named) return named.map(textIn);
    if (args.some(([first]) => first?.name.startsWith('*'))) return [undefined];
    const first = valuesAt(0, 'fn');
    if (first) return first.map((value) => textIn(value) ?? functionIn(value));
    if (decorated) return [decorated];
    const appliedTo = node.nextSibling?.name === 'ArgList' ? node.nextSibling.firstChild?.nextSibling : undefined;
    return appliedTo ? this.#values.of(module, appliedTo).map(functionIn) : [undefined];
  }

  #scriptNames(call: Call): Names | undefined {
    if (!/\.(?:registerTool|tool)$/.test(call.callee) || call.args.length === 0) return undefined;
    const name = argumentOf(call, 0);
    return name ? this.#values.of(call.module, name).map(textIn) : [undefined];
  }

  /** A server on the low-level API writes each definition out, as `{ name, inputSchema }`. */
  #definitions(module: SourceModule): void {
    const { root, source } = module.program;
    for (const object of findAll(root, (name) => name === 'ObjectExpression')) {
      const properties = new Map(
        object.getChildren('Property').map((each) => [textOf(source, each.firstChild), each.lastChild]),
      );
      const name = properties.get('name');
      if (name?.name === 'String' && properties.has('inputSchema'))
        this.#add(module, object, this.#values.of(module, name).map(textIn));
    }
  }

  /** Where the object was constructed, if all of its possible values are one. */
  #identity(values: readonly StaticValue[]): string | undefined {
    const places = values.map((value) => {
      if (value.kind !== 'unknown' || value.file === undefined) return undefined;
      const text = this.modules.text(value.file);
      const isConstructed = typeof text === 'string' && /^(?:new )?(?:\w+\.)*[A-Z]\w*[(<[]/.test(text.slice(value.at));
      return isConstructed ? `${value.file}:${value.at}` : undefined;
    });
    return new Set(places).size === 1 ? places[0] : undefined;
  }

  #receiver({ module, node, callee }: Call): string | undefined {
    const receiver = node.name === 'Decorator' ? node.getChild('VariableName') : node.firstChild?.firstChild;
    const isPlain = callee.split('.').length === 2;
    return receiver && isPlain ? this.#identity(this.#values.of(module, receiver)) : undefined;
  }

  /** FastMCP has had both `mount(prefix, server)` and `mount(server, prefix)`. */
  #mount(call: Call): void {
    const isPrefixFirst = argumentOf(call, 0)?.name === 'String';
    const server = argumentOf(call, isPrefixFirst ? 1 : 0, 'server');
    const prefix = argumentOf(call, -1, 'namespace') ?? argumentOf(call, isPrefixFirst ? 0 : 1, 'prefix');
    const prefixes = prefix ? this.#values.of(call.module, prefix).map(textIn) : [''];
    // A web framework mounts an application at a path.
    if (!server || prefixes[0]?.startsWith('/')) return;
    const child = this.#identity(this.#values.of(call.module, server));
    const [text] = prefixes;
    if (child === undefined || text === undefined || prefixes.length > 1)
      this.#add(call.module, call.node, [undefined]);
    else this.#mounts.push({ child, parent: this.#receiver(call), prefix: text && `${text}_` });
  }

  #mounted(tool: RegisteredTool, depth: number): RegisteredTool[] {
    const mounts = depth < MAX_MOUNT_DEPTH ? this.#mounts.filter(({ child }) => child === tool.owner) : [];
    if (mounts.length === 0) return [tool];
    return mounts.flatMap(({ parent, prefix }) =>
      this.#mounted({ ...tool, name: prefix + tool.name, owner: parent }, depth + 1),
    );
  }

  #isOptional(node: SyntaxNode, source: string): boolean {
    if (/\benabled\s*=\s*False/.test(textOf(source, node.getChild('ArgList')))) return true;
    const owner = functionNameOf(nearest(node, /^Function(?:Definition|Declaration)$/), source);
    const isNeverCalled = owner !== '' && this.job.text.split(owner, 3).length === 2 && !owner.includes('list_tools');
    return (
      isNeverCalled ||
      [...ancestorsOf(node)].some((outer) => {
        const condition = outer.name === 'IfStatement' ? textOf(source, outer.firstChild?.nextSibling) : undefined;
        const looksAtName = /\bin\b|\.(?:has|includes)\(|name\b|__name__|allow|essential|whitelist/i;
        return condition !== undefined && !looksAtName.test(condition);
      })
    );
  }

  #add({ file, program: { source } }: SourceModule, node: SyntaxNode, names: Names, owner?: string): void {
    const optional = this.#isOptional(node, source);
    for (const name of names) if (name !== undefined) this.#tools.push({ name, owner, optional });
    if (names.includes(undefined)) this.#computed.push({ file, line: positionOf(source, node.from).line });
  }
}

/** Imports the language's parser. Returns the search as a synchronous function, which can run under a time limit. */
export async function loadRegistrationFinder(job: RegistrationJob): Promise<() => Registrations> {
  const language = await loadLanguage(job.language);
  return () => new RegistrationFinder(job, new Modules(language, job.files[0] ?? '')).find();
}
