// Reading a whitelist that is a constant in Python or JavaScript source, without running the file.
import { findAll, textOf } from '../source/syntax-nodes.js';
import { defaultExport, type Modules, type SourceModule } from './modules.js';
import { type WhitelistContents, type ListsByServer, selectLists } from './select-lists.js';
import { type UnknownValue, unknown } from './value.js';

function selectConstant(module: SourceModule, path: string | undefined): ListsByServer | UnknownValue {
  const { program, evaluator } = module;
  const [name = ''] = path?.split('.') ?? [];
  if (evaluator.has(name))
    return selectLists({ kind: 'map', entries: new Map([[name, evaluator.lookUp(name)]]) }, path);
  const fallback = defaultExport(module);
  if (fallback && (path === undefined || (fallback.kind === 'map' && (name === '*' || fallback.entries.has(name)))))
    return selectLists(fallback, path);

  const inner = findAll(program.root, (kind) => /^(?:Variable(?:Name|Definition)|PropertyDefinition)$/.test(kind)).find(
    (node) => textOf(program.source, node) === name,
  );
  if (inner) return unknown(inner.from, `${name} is not assigned at the top level of the file`);
  const lists = [...evaluator.variables].filter(([, { kind }]) => kind === 'list').map(([key]) => key);
  const hint = lists.length > 0 ? `; it has ${lists.slice(0, 8).join(', ')}` : '';
  return unknown(
    undefined,
    `${path === undefined ? 'name the constant, as FILE#NAME' : `it defines no ${name}`}${hint}`,
  );
}

/** The lists that a constant holds once the file's top level has run. */
export function readConstant(
  modules: Modules,
  file: string,
  text: string,
  path: string | undefined,
): WhitelistContents {
  const module = modules.evaluate(file, text);
  const { exportNames } = module.program.scoping;
  const variables = [...module.evaluator.variables].filter(([name]) => !exportNames.includes(name));
  return {
    selected: selectConstant(module, path),
    root: { kind: 'map', entries: new Map(variables) },
    exports: defaultExport(module),
    imported: modules.files.length > 0 ? modules.files : undefined,
  };
}
