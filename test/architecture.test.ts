// The rules of the code that docs/contributing/architecture.md states. Imports of types count too.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const ROOT = join(import.meta.dirname, '..');

/** A folder imports only from the rows above its own. */
const LAYERS = [
  ['model'],
  ['protocol', 'os'],
  ['files'],
  ['analysis'],
  ['clients'],
  ['probe', 'supervisor'],
  ['rules'],
  ['repair'],
  ['monitor'],
  ['reports'],
  ['ui', 'demo'],
  ['commands'],
  ['main', 'frequent-main', 'wrap-main'],
  ['cli'],
];

const withoutExtension = (path) => path.replace(/\.(?:tsx?|js)$/, '');
const folderOf = (module) => module.split('/')[0];
const layerOf = (module) => LAYERS.findIndex((folders) => folders.includes(folderOf(module)));

const modules = readdirSync(join(ROOT, 'src'), { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => {
    const code = readFileSync(join(ROOT, 'src', file), 'utf8').replace(/^\s*(?:\/\/|\/?\*).*$/gm, '');
    const specifiers = [...code.matchAll(/(?:from |import ?\(?)'([^']+)'/g)].map(([, specifier]) => specifier);
    const ours = specifiers.filter((specifier) => specifier.startsWith('.'));
    const imports = ours.map((specifier) => withoutExtension(join(dirname(file), specifier)));
    return { name: withoutExtension(file), code, specifiers, imports };
  });

const namesOf = (found) => found.map(({ name }) => name);

function circleFrom(name, path, cleared) {
  if (path.includes(name)) return [...path.slice(path.indexOf(name)), name];
  if (cleared.has(name)) return undefined;
  for (const next of modules.find((module) => module.name === name)?.imports ?? []) {
    const circle = circleFrom(next, [...path, name], cleared);
    if (circle) return circle;
  }
  cleared.add(name);
  return undefined;
}

test('every folder has a layer, and imports only from lower ones', () => {
  expect(namesOf(modules.filter(({ name }) => layerOf(name) < 0))).toEqual([]);
  const crossing = modules.flatMap(({ name, imports }) =>
    imports.filter((to) => folderOf(to) !== folderOf(name)).map((to) => ({ name, to })),
  );
  expect(crossing.length).toBeGreaterThan(0);
  const upwards = crossing.filter(({ name, to }) => layerOf(to) >= layerOf(name));
  expect(upwards.map(({ name, to }) => `${name} → ${to}`)).toEqual([]);
});

test('no imports go round in a circle', () => {
  const cleared = new Set();
  const circles = modules.flatMap(({ name }) => circleFrom(name, [], cleared)?.join(' → ') ?? []);
  expect([...new Set(circles)]).toEqual([]);
});

test('the model and the rules do no input or output', () => {
  const pure = modules.filter(({ name }) => ['model', 'rules'].includes(folderOf(name)));
  const doesIo = ({ specifiers }) => specifiers.some((one) => /^node:(?:fs|child_process|net|https?|os)\b/.test(one));
  expect(namesOf(pure.filter(doesIo))).toEqual([]);
});

test('only the screen uses React and Ink', () => {
  const others = modules.filter(({ name }) => folderOf(name) !== 'ui');
  expect(namesOf(others.filter(({ specifiers }) => specifiers.some((one) => /^(?:react|ink)\b/.test(one))))).toEqual(
    [],
  );
});

test('only os/ tells one platform from another', () => {
  const others = modules.filter(({ name }) => folderOf(name) !== 'os');
  expect(namesOf(others.filter(({ code }) => /'(?:darwin|linux)'|['`]\/proc\//.test(code)))).toEqual([]);
});

test('no type name is declared twice', () => {
  const declared = modules.flatMap(({ name, code }) =>
    [...code.matchAll(/^(?:export )?(?:abstract )?(?:type|interface|class) (\w+)/gm)].map(([, type]) => ({
      type,
      name,
    })),
  );
  const twice = declared.filter(({ type }) => declared.filter((other) => other.type === type).length > 1);
  expect(twice.map(({ type, name }) => `${type} in ${name}`).sort()).toEqual([]);
});
