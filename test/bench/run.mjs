// `npm run bench [-- GROUP...]` prints the table of docs/contributing/performance.md:
// each figure beside a baseline from the same run.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundling, splitting } from '../../scripts/bundling.mjs';

/** Each is a file here whose `measure` returns rows. */
const GROUPS = [
  'start',
  'idle',
  'keys',
  'check',
  'wrap',
  'remote',
  'lazy',
  'soak',
  'scale',
  'history',
  'repair',
  'fleet',
];
const here = import.meta.dirname;

/** Builds a baseline with the program's own esbuild options, and returns the file to run. */
async function buildBaseline(name, outdir) {
  await build({ ...bundling, ...splitting, entryPoints: [join(here, 'baselines', `${name}.mjs`)], outdir });
  return join(outdir, `${name}.js`);
}

/** Runs a group in a process of its own, so that no group inherits another's heap. Undefined if it failed. */
async function measureGroup(group, baselines, outdir) {
  const contents = `import { measure } from './${group}.ts';
    import { cleanUp } from './outside-vitest.mjs';
    process.send(await measure(${JSON.stringify(baselines)}).finally(cleanUp), () => process.exit(0));`;
  await build({
    ...bundling,
    ...splitting,
    stdin: { contents, resolveDir: here },
    outdir,
    entryNames: group,
    // So that a failure has a readable stack.
    minify: false,
    // The groups borrow the tests' set-up code, which cleans up through vitest and finds files relative to itself.
    alias: { vitest: join(here, 'outside-vitest.mjs') },
    define: {
      ...bundling.define,
      'import.meta.dirname': JSON.stringify(here),
      'import.meta.url': JSON.stringify(import.meta.url),
    },
  });
  // Without FORCE_COLOR, Ink would draw no colours whenever the table is piped to a file.
  const child = fork(join(outdir, `${group}.js`), {
    execArgv: ['--expose-gc'],
    env: { ...process.env, FORCE_COLOR: '1' },
  });
  let rows;
  child.on('message', (message) => (rows = message));
  await once(child, 'close');
  return rows;
}

const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en');

/** A row may have a `target` ratio, an `allowance` above its baseline, or an absolute `limit`. */
function compareWithTarget({ unit, ours, baseline, target, allowance, limit }) {
  if (limit !== undefined) return { result: '', bound: `${figure(limit)} ${unit}`, met: ours <= limit };
  if (allowance !== undefined) {
    const result = `${ours >= baseline ? '+' : ''}${figure(ours - baseline)}`;
    return { result, bound: `+${allowance} ${unit}`.trim(), met: ours - baseline <= allowance };
  }
  const result = `${(ours / baseline).toFixed(2)}×`;
  return target === undefined ? { result, bound: '' } : { result, bound: `${target}×`, met: ours / baseline <= target };
}

function tableRow(row) {
  const { result, bound, met } = compareWithTarget(row);
  const amounts = [row.ours, row.baseline].map((value) =>
    value === undefined ? '' : `${figure(value)} ${row.unit}`.trim(),
  );
  const verdict = met ? 'yes' : '**no**';
  return `| ${[row.what, ...amounts, result, bound, bound && verdict].join(' | ')} |`;
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : GROUPS;
const unknown = chosen.find((group) => !GROUPS.includes(group));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${GROUPS.join(', ')}.`);
  process.exit(2);
}

const outdir = mkdtempSync(join(tmpdir(), 'mt-bench-'));
try {
  writeFileSync(join(outdir, 'package.json'), '{ "type": "module" }\n');
  const baselines = {
    inkApp: await buildBaseline('ink-app', outdir),
    bareRelay: await buildBaseline('bare-relay', outdir),
    barePipe: await buildBaseline('bare-pipe', outdir),
  };
  console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}\n`);
  console.log('| what | mcptether | baseline | result | at most | met |\n| --- | --- | --- | --- | --- | --- |');
  for (const group of chosen) {
    const rows = await measureGroup(group, baselines, outdir);
    if (rows) console.log(rows.map(tableRow).join('\n'));
    else {
      console.error(`The benchmark "${group}" failed.`);
      process.exitCode = 1;
    }
  }
} finally {
  rmSync(outdir, { recursive: true, force: true });
}
