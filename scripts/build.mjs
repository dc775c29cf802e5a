// Bundles the program into dist/. Every package is bundled, so an install has no dependencies to fetch.
import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { bundling } from './bundling.mjs';
import { licencesOf } from './licences.mjs';
import { settingsJsonSchema } from './settings-schema.mjs';

const root = resolve(import.meta.dirname, '..');
const outdir = resolve(process.env.MCPTETHER_DIST ?? join(root, 'dist'));

const { metafile } = await build({
  ...bundling,
  absWorkingDir: root,
  entryPoints: { cli: 'src/cli.ts', 'demo-agent': 'src/demo/agent.ts', 'demo-server': 'src/demo/server.ts' },
  outdir,
  // A command loads only its own chunks: `wrap` never pays for Ink, zod or the SDK.
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  metafile: true,
});

const built = new Set(Object.keys(metafile.outputs).map((file) => resolve(root, file)));
for (const file of readdirSync(outdir, { recursive: true })) {
  if (file.endsWith('.js') && !built.has(join(outdir, file))) rmSync(join(outdir, file));
}
chmodSync(join(outdir, 'cli.js'), 0o755);
writeFileSync(
  join(outdir, 'THIRD-PARTY-LICENSES.txt'),
  licencesOf(
    Object.keys(metafile.inputs)
      .filter((file) => file.includes('node_modules/'))
      .map((file) => resolve(root, file)),
  ),
);
writeFileSync(join(outdir, 'settings.schema.json'), await settingsJsonSchema(root));
// Says that the files are ES modules wherever the folder is copied.
writeFileSync(join(outdir, 'package.json'), '{ "type": "module" }\n');
