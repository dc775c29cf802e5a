// `npm run bench [-- NAME...]`: each figure beside its baseline, both measured in this run. Needs Linux.
import { cpus } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundling } from '../../scripts/bundling.mjs';
import { buildBaseline } from './screen.mjs';

/** Two folders down, like test/support, so that the tests' paths hold inside a bundle. */
const BUILT = join(import.meta.dirname, '../../node_modules/.bench');

/** These use the tests' scratch homes and stand-in agent, which are TypeScript and clean up through vitest. */
async function bundled(name) {
  const outfile = join(BUILT, `${name}.mjs`);
  const contents = `export { measure } from './${name}.ts'; export { cleanUp } from './outside-vitest.mjs';`;
  const alias = { vitest: join(import.meta.dirname, 'outside-vitest.mjs') };
  await build({ ...bundling, stdin: { contents, resolveDir: import.meta.dirname }, alias, outfile });
  const { measure, cleanUp } = await import(outfile);
  return measure({ fourBoxes: await buildBaseline(BUILT) }).finally(cleanUp);
}

const BENCHMARKS = {
  start: () => bundled('start'),
  idle: () => bundled('idle'),
  keys: async () => (await import('./screen.mjs')).measure(),
  check: () => bundled('check'),
  wrap: async () => (await import('./wrap.mjs')).measure(),
  soak: () => bundled('soak'),
  scale: () => bundled('scale'),
  repair: () => bundled('repair'),
};

const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en');

/** A row has a `target` ratio, an `allowance` above its baseline, or a `limit` of its own. */
function judged({ unit, ours, baseline, target, allowance, limit }) {
  if (target) return [`${(ours / baseline).toFixed(2)}×`, `${target}×`, ours / baseline <= target];
  if (limit) return ['', `${figure(limit)} ${unit}`, ours <= limit];
  return [
    `${ours >= baseline ? '+' : ''}${figure(ours - baseline)}`,
    `+${allowance} ${unit}`.trim(),
    ours - baseline <= allowance,
  ];
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !(name in BENCHMARKS));
if (unknown) throw new Error(`There is no benchmark "${unknown}". There are: ${Object.keys(BENCHMARKS).join(', ')}.`);

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}\n`);
console.log('| what | mcptether | baseline | result | at most | met |\n| --- | --- | --- | --- | --- | --- |');
for (const name of names) {
  for (const row of await BENCHMARKS[name]()) {
    const [result, bound, met] = judged(row);
    const amounts = [row.ours, row.baseline].map((value) =>
      value === undefined ? '' : `${figure(value)} ${row.unit}`.trim(),
    );
    console.log(`| ${[row.what, ...amounts, result, bound, met ? 'yes' : '**no**'].join(' | ')} |`);
  }
}
