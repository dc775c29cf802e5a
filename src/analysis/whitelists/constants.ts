// Reading a whitelist that is a constant in Python or JavaScript source, without running the file.
import { findAll, textOf } from '../source/syntax-nodes.js';
import { Evaluator } from './evaluate.js';
import { findUntrackedChanges, type UntrackedChanges } from './untracked-changes.js';
import type { ParsedProgram } from './program.js';
import { type WhitelistContents, type ListsByServer, selectLists } from './select-lists.js';
import { unlessInvalidated, type UnknownValue, unknown, type StaticValue } from './value.js';
import type { ScopingRules } from './scoping.js';

/** What `module.exports` or `export default` gave, which is what a reference without a name means. */
function exported(evaluator: Evaluator): StaticValue | undefined {
  const module = evaluator.variables.has('module') ? unlessInvalidated(evaluator.lookUp('module')) : undefined;
  const value = evaluator.variables.get('default') ?? (module?.kind === 'map' ? module.entries.get('exports') : module);
  return value?.kind === 'map' && value.entries.size === 0 && !value.invalidatedBy ? undefined : value;
}

function selectConstant(
  program: ParsedProgram,
  evaluator: Evaluator,
  untracked: UntrackedChanges,
  path: string | undefined,
): ListsByServer | UnknownValue {
  const [name = ''] = path?.split('.') ?? [];
  if (evaluator.variables.has(name) || untracked.rebound.has(name))
    return selectLists({ kind: 'map', entries: new Map([[name, evaluator.lookUp(name)]]) }, path);
  const fallback = exported(evaluator);
  if (fallback && (path === undefined || (fallback.kind === 'map' && fallback.entries.has(name))))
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
  program: ParsedProgram,
  scoping: ScopingRules,
  path: string | undefined,
): WhitelistContents {
  const untracked = findUntrackedChanges(program, scoping);
  const evaluator = new Evaluator(untracked);
  for (const statement of program.statements) evaluator.run(statement);
  const isExport = (name: string): boolean => scoping.exportNames.includes(name);
  const variables = [...evaluator.variables];
  const exports = scoping.exportNames.length > 0 ? exported(evaluator) : undefined;
  return {
    selected: selectConstant(program, evaluator, untracked, path),
    root: { kind: 'map', entries: new Map(variables.filter(([name]) => !isExport(name))) },
    exports,
  };
}
