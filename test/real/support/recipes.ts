// The code blocks of docs/guides, and a shell in which `mcptether` is installed.
import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, ROOT } from '../../support/scratch.js';

const GUIDES = join(ROOT, 'docs/guides');
const blocks = readdirSync(GUIDES).flatMap(
  (name) => readFileSync(join(GUIDES, name), 'utf8').match(/(?<=```\w+\n)[^]*?(?=```)/g) ?? [],
);

/** The one block that has these words. */
export function recipe(words) {
  const found = new Set(blocks.filter((block) => block.includes(words)));
  if (found.size !== 1) throw new Error(`${found.size} blocks of the guides have "${words}"`);
  return [...found][0];
}

export function installed(box) {
  box.write('~/bin/.keep', '');
  symlinkSync(CLI, box.path('~/bin/mcptether'));
  return { PATH: `${box.path('~/bin')}:${box.env.PATH}` };
}

/** Resolves to the script's exit code. */
export async function shell(box, script, env) {
  const [code] = await once(
    box.start('/bin/sh', ['-ec', script], { env, stdio: ['ignore', 'ignore', 'inherit'] }),
    'exit',
  );
  return code;
}
