// Bundles the program into dist/ as ES modules. Every package is bundled, so an install has no dependencies to fetch.
import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { bundling, splitting } from './bundling.mjs';
import { licencesOf } from './licences.mjs';
import { oneChunk } from './one-chunk.mjs';
import { settingsJsonSchema } from './settings-schema.mjs';

const root = resolve(import.meta.dirname, '..');
const outdir = resolve(process.env.MCPTETHER_DIST ?? join(root, 'dist'));
const common = { absWorkingDir: root, outdir, metafile: true };

function bundle(name, entryPoints, plugins = []) {
  return build({
    ...bundling,
    ...splitting,
    ...common,
    entryPoints,
    chunkNames: `chunks/${name}/[name]-[hash]`,
    plugins: [...bundling.plugins, ...plugins],
  });
}

/** These bring in the monitor and the small modules around it, which most commands share. */
const SHARED = [
  'commands/status.ts',
  'commands/hook.ts',
  'commands/monitor.ts',
  'commands/context.ts',
  'commands/failure.ts',
  'monitor/actions/actions.ts',
];
const bundles = await Promise.all([
  bundle('main', ['src/main.ts', 'src/frequent-main.ts'], [oneChunk(SHARED.map((file) => join(root, 'src', file)))]),
  bundle('wrap', ['src/wrap-main.ts']),
  bundle('demo', { 'demo-agent': 'src/demo/agent.ts', 'demo-server': 'src/demo/server.ts' }),
  bundle('parser', ['src/analysis/source/parser-thread.ts']),
  // CommonJS, so that it can be loaded on demand by code that cannot wait for an import.
  build({
    ...bundling,
    ...common,
    entryPoints: { yaml: 'yaml' },
    format: 'cjs',
    banner: {},
    outExtension: { '.js': '.cjs' },
  }),
]);

// cli.js is not bundled: it would then import a shared chunk, and could not report that chunk's loss.
const executable = await build({
  ...common,
  entryPoints: ['src/cli.ts'],
  format: bundling.format,
  target: bundling.target,
  // `startsMcptether` looks for this line, to tell our cli.js from another program's.
  banner: { js: '// mcptether executable' },
});
chmodSync(join(outdir, 'cli.js'), 0o755);

// `fix --wrap` may copy dist/ out of the package, so it needs a manifest of its own.
const manifest = { type: 'module', imports: { '#parser-thread': './parser-thread.js', '#yaml': './yaml.cjs' } };
const packageFiles = bundles
  .flatMap(({ metafile }) => Object.keys(metafile.inputs))
  .filter((file) => /^[^:]*node_modules\//.test(file));
const otherFiles = {
  'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
  'THIRD-PARTY-LICENSES.txt': licencesOf(packageFiles.map((file) => resolve(root, file))),
  'settings.schema.json': await settingsJsonSchema(root),
};
for (const [name, content] of Object.entries(otherFiles)) writeFileSync(join(outdir, name), content);

// An earlier build's code is removed last, so that a program that starts during a build finds a whole set.
const outputs = [...bundles, executable].flatMap(({ metafile }) => Object.keys(metafile.outputs));
const current = new Set(outputs.map((file) => resolve(root, file)));
for (const name of readdirSync(outdir, { recursive: true })) {
  if (name.endsWith('.js') && !current.has(join(outdir, name))) rmSync(join(outdir, name));
}
