import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { bundling } from '../../scripts/bundling.mjs';

/**
 * Bundles the four-box Ink app into `folder`, as the program is bundled, and returns the file to run with node.
 * Its first frame holds "Transport log". On a terminal it stays until `q`.
 */
export async function buildBaseline(folder) {
  const outfile = join(folder, 'four-boxes.mjs');
  const contents = "import { showFourBoxes } from './four-boxes.jsx'; showFourBoxes(process.stdin, process.stdout);";
  await build({ ...bundling, stdin: { contents, resolveDir: import.meta.dirname }, outfile });
  return outfile;
}

export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), 'mt-bench-'));
  try {
    const outfile = join(folder, 'key-presses.mjs');
    await build({ ...bundling, entryPoints: [join(import.meta.dirname, 'key-presses.mjs')], outfile });
    // Without FORCE_COLOR the baseline would draw no colours, as its real stdout is a pipe.
    const { stdout } = await promisify(execFile)(process.execPath, [outfile], { env: { FORCE_COLOR: '1' } });
    const { ours, baseline } = JSON.parse(stdout);
    return [{ what: 'key press to redraw, 200 servers and 10,000 tools', unit: 'ms', ours, baseline, target: 2 }];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
