import { findAll, textOf } from '../source/syntax.js';
import { Evaluator } from './evaluate.js';
import { findHazards, type Hazards } from './hazards.js';
import type { Program } from './program.js';
import { type Contents, type Shape, shapeOf } from './shape.js';
import { settled, type Unknown, unknown, type Value } from './value.js';
import type { Dialect } from './variables.js';

/** What `module.exports` or `export default` gave, which is what a reference without a name means. */
function exported(evaluator: Evaluator): Value | undefined {
  const module = evaluator.variables.has('module') ? settled(evaluator.lookUp('module')) : undefined;
  const value = evaluator.variables.get('default') ?? (module?.kind === 'map' ? module.entries.get('exports') : module);
  return value?.kind === 'map' && value.entries.size === 0 && !value.spoilt ? undefined : value;
}

function selectConstant(
  program: Program,
  evaluator: Evaluator,
  hazards: Hazards,
  path: string | undefined,
): Shape | Unknown {
  const [name = ''] = path?.split('.') ?? [];
  if (evaluator.variables.has(name) || hazards.rebound.has(name))
    return shapeOf({ kind: 'map', entries: new Map([[name, evaluator.lookUp(name)]]) }, path);
  const fallback = exported(evaluator);
  if (fallback && (path === undefined || (fallback.kind === 'map' && fallback.entries.has(name))))
    return shapeOf(fallback, path);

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
export function readConstant(program: Program, dialect: Dialect, path: string | undefined): Contents {
  const hazards = findHazards(program, dialect);
  const evaluator = new Evaluator(hazards);
  for (const statement of program.statements) evaluator.run(statement);
  const isExport = (name: string): boolean => dialect.exportNames.includes(name);
  const variables = [...evaluator.variables];
  const exports = dialect.exportNames.length > 0 ? exported(evaluator) : undefined;
  return {
    shape: selectConstant(program, evaluator, hazards, path),
    root: { kind: 'map', entries: new Map(variables.filter(([name]) => !isExport(name))) },
    exports,
  };
}
