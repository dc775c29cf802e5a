// `npm run docs` rewrites the generated blocks of the manual. scripts/docs/blocks.mjs lists them.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundling } from './bundling.mjs';
import { PAGES, ROOT } from './docs/pages.mjs';

/** The blocks import the program's TypeScript, which Node 20 cannot load without bundling. */
async function loadBlocks() {
  const folder = mkdtempSync(join(tmpdir(), 'mcptether-docs-'));
  try {
    const outfile = join(folder, 'blocks.mjs');
    await build({ ...bundling, minify: false, entryPoints: [join(ROOT, 'scripts/docs/blocks.mjs')], outfile });
    return await import(outfile);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const { fillBlocks, withoutPadding } = await loadBlocks();
for (const page of PAGES) {
  const text = readFileSync(join(ROOT, page), 'utf8');
  const filled = await fillBlocks(page, text);
  if (withoutPadding(filled) === withoutPadding(text)) continue;
  writeFileSync(join(ROOT, page), filled);
  execFileSync(join(ROOT, 'node_modules/.bin/biome'), ['format', '--write', page], { cwd: ROOT, stdio: 'pipe' });
  console.log(`updated ${page}`);
}
