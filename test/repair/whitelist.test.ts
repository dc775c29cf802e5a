import { expect, test } from 'vitest';
import { setUp } from './support/set-up.js';

const launcher = (...tools) =>
  `API = "hush-one"\nALLOWED = [  # hush-two\n${tools.map((tool) => `    'mcp__hub__${tool}',\n`).join('')}]\nrun("hush-three")\n`;

test('stripped tools go into a Python literal in its own style, only on request, and nothing around it shows', async () => {
  const box = setUp();
  box.claude({ user: box.direct() });
  box.write('launch.py', launcher('search'));
  const fix = (...flags) => box.succeed(['fix', '--yes', '--whitelist', 'launch.py#ALLOWED', ...flags]);
  expect(await fix()).toContain('Add --whitelist-add');
  expect(box.read('launch.py')).toBe(launcher('search'));

  const output = await fix('--whitelist-add');
  expect(output).toMatch(/\+ 'mcp__hub__fetch', \+ 'mcp__hub__store'/);
  expect(output).not.toContain('hush');
  expect(box.read('launch.py')).toBe(launcher('search', 'fetch', 'store'));
  expect(await fix('--whitelist-add')).toContain('Nothing to repair');

  box.write('launch.py', `import os\n${box.read('launch.py')}`);
  await box.undo();
  expect(box.read('launch.py')).toBe(`import os\n${launcher('search')}`);
});

test('a list in the settings is added to where it stands, without the tools excluded on purpose', async () => {
  const box = setUp();
  box.claude({ user: box.direct() });
  const settings = (list) =>
    `{"servers": {"hub": {"whitelist": [${list}], "exclude": ["store"], "auditEnv": {"A": "hush"}}}}`;
  box.write('.mcptether.json', settings('"search"'));
  expect(await box.succeed(['fix', '--yes', '--whitelist-add'])).not.toContain('hush');
  expect(box.read('.mcptether.json')).toBe(settings('"search", "fetch"'));
});
