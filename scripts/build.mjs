// Bundles the program into dist/. Every package is bundled, so an install has no dependencies to fetch.
// The source is ES modules. The chunks are CommonJS, since Node 20 can start only that from saved bytecode.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { build, transform } from 'esbuild';
import { bundling } from './bundling.mjs';
import loader from './chunk-loader.cjs';
import { licencesOf } from './licences.mjs';
import { settingsJsonSchema } from './settings-schema.mjs';

const root = resolve(import.meta.dirname, '..');
const outdir = resolve(process.env.MCPTETHER_DIST ?? join(root, 'dist'));
const ENTRIES = {
  cli: 'src/cli.ts',
  'demo-agent': 'src/demo/agent.ts',
  'demo-server': 'src/demo/server.ts',
  'parser-thread': 'src/analysis/source/parser-thread.ts',
};

/** Ink's only top-level awaits are behind this switch for its own developers. */
const withoutInkDevelopment = {
  name: 'without-ink-development',
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]ink[\\/]build[\\/]reconciler\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll("process.env['DEV'] === 'true'", 'false'),
    }));
  },
};

const written = new Set();
function write(name, content, mode) {
  const file = join(outdir, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { mode });
  written.add(file);
}

/** V8 would otherwise leave each function to be compiled at its first call. It accepts the result only with the flag back. */
function bytecodeOf(name) {
  setFlagsFromString('--no-lazy');
  const script = loader.compile(outdir, name);
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

const { outputFiles, metafile } = await build({
  ...bundling,
  absWorkingDir: root,
  entryPoints: ENTRIES,
  outdir: 'chunks',
  // A command loads only its own chunks: `wrap` never pays for Ink, zod or the SDK.
  splitting: true,
  entryNames: '[name]-[hash]',
  chunkNames: '[name]-[hash]',
  banner: {},
  define: { ...bundling.define, 'import.meta.url': '""' },
  alias: { 'yoga-layout/load': './node_modules/yoga-layout/dist/src/load.js', 'yoga-layout': './src/ui/yoga.ts' },
  plugins: [...bundling.plugins, withoutInkDevelopment],
  metafile: true,
  write: false,
});

for (const { path, text } of outputFiles) {
  const name = basename(path);
  const options = {
    format: 'cjs',
    minify: bundling.minify,
    target: bundling.target,
    supported: { 'dynamic-import': false },
  };
  write(join('chunks', name), `"use strict";${(await transform(text, options)).code}`);
  write(join(loader.BYTECODE, `${name}.bin`), bytecodeOf(name));
}

for (const [entry, source] of Object.entries(ENTRIES)) {
  const [chunk] = Object.entries(metafile.outputs).find(([, { entryPoint }]) => entryPoint === source);
  write(`${entry}.js`, `#!/usr/bin/env node\nrequire('./chunk-loader.js').start('./${chunk}');\n`, 0o755);
}

const packageFiles = Object.keys(metafile.inputs).filter((file) => file.includes('node_modules/'));
write('chunk-loader.js', readFileSync(join(root, 'scripts/chunk-loader.cjs')));
write('package.json', '{ "type": "commonjs" }\n');
write('THIRD-PARTY-LICENSES.txt', licencesOf(packageFiles.map((file) => resolve(root, file))));
write('settings.schema.json', await settingsJsonSchema(root));

// Old chunks go last, so that a program that starts during a build finds a whole set.
for (const name of readdirSync(outdir, { recursive: true })) {
  if (/\.(?:js|bin)$/.test(name) && !written.has(join(outdir, name))) rmSync(join(outdir, name));
}
