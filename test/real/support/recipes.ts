// The code blocks of docs/guides/fleet.md, and a shell in which `mcptether` is installed.
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, ROOT } from '../../support/scratch.js';

const blocks = readFileSync(join(ROOT, 'docs/guides/fleet.md'), 'utf8').match(/(?<=```\w+\n)[^]*?(?=```)/g);
export const recipe = (words) => blocks.find((block) => block.includes(words));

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
