// Follows a guide: runs its `sh` blocks in order, and holds what each prints against the `text` block right below it.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ROOT } from '../../support/scratch.js';

const STEP = /^( *)```sh\n([^]*?)^ *```\n(?:\n *```text\n([^]*?)^ *```)?/gm;

/** The lines in this order, with any others between them. `…` stands for anything, and columns may shift. */
function patternOf(shown) {
  const lines = shown.trimEnd().split('\n');
  return new RegExp(
    lines
      .map((line) =>
        line
          .replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')
          .replace(/ *… */g, '.*')
          .replace(/ +/g, ' +'),
      )
      .join('[^]*'),
  );
}

export function openGuide(name, box, env) {
  const steps = [...readFileSync(join(ROOT, 'docs/guides', `${name}.md`), 'utf8').matchAll(STEP)];

  async function execute(script, cwd) {
    const child = box.start('/bin/sh', ['-ec', `exec 2>&1; ${script}`], {
      cwd,
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
    const [code] = await once(child, 'close');
    return { code, output };
  }

  /**
   * Goes on to the next block that begins with `words`. `answersYes` stands for the reader's `y`. A step that `waits` for
   * something to happen is run until it prints what the guide shows.
   */
  return async function follow(words, { code = 0, answersYes = false, waits = false, cwd = box.project } = {}) {
    const at = steps.findIndex(([, , script]) => script.trim().startsWith(words));
    if (at < 0) throw new Error(`${name}.md has no further step "${words}"`);
    const [, indent, script, shown = ''] = steps.splice(0, at + 1).at(-1);
    const run = () => execute(`${script.trim()}${answersYes ? ' --yes' : ''}`, cwd);
    const expected = {
      code,
      output: expect.stringMatching(patternOf(shown.replace(new RegExp(`^${indent}`, 'gm'), ''))),
    };
    if (waits) await expect.poll(run, { timeout: 90_000, interval: 500 }).toEqual(expected);
    else expect(await run()).toEqual(expected);
  };
}
