import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { inspectSource } from '../../../src/analysis/source/inspect.js';
import { launchOf } from '../../probe/servers.js';
import { scratch } from '../../support/scratch.js';

const tried = (...handlers) => `try:\n  serve()\n${handlers.map((handler) => `except${handler}:\n  pass\n`).join('')}`;
const indented = (code) => code.replace(/^(?=.)/gm, '  ');

test.each([
  ['import os\ndef watchdog():\n  os._exit(1)', ['hard-exit:3']],
  ['import os as system\nsystem._exit(1)', ['hard-exit:2']],
  ['from os import _exit as die\nTimer(5, die, [1])', ['hard-exit:2']],
  ['# os._exit(1)\n"os._exit(1)"\nself._exit()\n_exit()\nsys.exit(1)', []],
  [tried(' BrokenPipeError'), ['unhandled-disconnect:3']],
  [tried(' KeyError', '* (ConnectionResetError, EOFError) as error'), ['unhandled-disconnect:5']],
  [`GONE = (BrokenPipeError, EOFError)\n${tried(' GONE')}`, ['unhandled-disconnect:4']],
  ['with contextlib.suppress(BrokenPipeError):\n  serve()', ['unhandled-disconnect:1']],
  [tried(' (BrokenPipeError, ConnectionResetError)'), []],
  [tried(' BrokenPipeError', ' ConnectionResetError'), []],
  [tried(' BrokenPipeError', ' OSError'), []],
  [tried(' BrokenPipeError', ''), []],
  [tried(' ValueError'), []],
  [`try:\n${indented(tried(' BrokenPipeError'))}except ConnectionResetError:\n  pass`, []],
  [`try:\n${indented(tried(' BrokenPipeError'))}except Exception:\n  raise`, ['unhandled-disconnect:4']],
  ['def stop():\n  raise SystemExit(1)\ndef watch():\n  stop()\nThread(target=watch).start()', ['hard-exit:2']],
  ['class W(threading.Thread):\n  def run(self):\n    sys.exit(1)', ['hard-exit:3']],
  ['Timer(5, sys.exit, [1])', ['hard-exit:1']],
  ['def watch():\n  _thread.interrupt_main()\n  sys.exit()\ndef main():\n  sys.exit(1)\nThread(target=watch)', []],
  [`import mcp\ndef serve():\n  app.run()\n${tried(' ConnectionError')}`, ['unhandled-disconnect:6']],
  [`import mcp\ndef serve():\n  app.run()\n${tried('* ConnectionError')}`, []],
  [`import mcp\ndef serve():\n  subprocess.run()\n${tried(' ConnectionError')}`, []],
  ['def broken(:\nimport os\nos._exit(1)', ['hard-exit:3']],
])('%j has %j', async (source, found) => {
  const box = scratch();
  const { issues } = await inspectSource(launchOf(box, 'python3', [box.write('server.py', source)]), []);
  expect(issues.map(({ rule, line }) => `${rule}:${line}`)).toEqual(found);
});

function project() {
  const box = scratch();
  box.write('server.py', '#!/usr/bin/env python3\nimport json, library\nfrom hub import watchdog', 0o755);
  box.write('src/hub/__init__.py', '');
  box.write('src/hub/__main__.py', 'from . import watchdog');
  box.write('src/hub/watchdog.py', 'import os, hub\nos._exit(1)');
  box.write('unused.py', 'import os\nos._exit(1)');
  box.write('.venv/pyvenv.cfg', '');
  box.write('.venv/lib/python3.12/site-packages/library.py', 'import os\nos._exit(1)');
  box.write('.venv/bin/hub', '#!/usr/bin/env python3\nfrom hub.__main__ import main', 0o755);
  box.write('pyproject.toml', '[project.scripts]\nhub-server = "hub.__main__:main"');
  box.write(
    'bin/loop.sh',
    '#!/bin/bash\nHERE="$(cd "$(dirname "$0")/.." && pwd)"\nwhile true; do\n  "${PYTHON:-python3}" \\\n    "$HERE/server.py" 2>>log\ndone',
    0o755,
  );
  box.write('bin/any.sh', '#!/bin/sh\nuntil "$@"; do sleep 1; done', 0o755);
  return box;
}

test.each([
  ['python3', '-u', '-X', 'utf8', 'server.py'],
  ['.venv/bin/python', '-m', 'hub'],
  ['./server.py'],
  ['.venv/bin/hub'],
  ['uv', 'run', '--with', 'mcp', 'server.py'],
  ['uv', '--directory', 'src', 'run', 'python', '-m', 'hub'],
  ['uv', 'run', 'hub-server'],
  ['uv', 'run', 'mcp', 'run', 'server.py:app'],
  ['sh', '-c', 'cd src && exec env A=1 python ../src/hub/watchdog.py'],
  ['bin/loop.sh'],
  ['sh', '-c', 'exec mcptether wrap --name hub -- python3 -m hub'],
  ['bash', 'bin/any.sh', 'python', 'server.py'],
])('the source is found from %s %s %s %s, without libraries or unused files', async (command, ...args) => {
  const box = project();
  const PYTHONPATH = box.path('.venv/lib/python3.12/site-packages');
  const { issues, files } = await inspectSource(launchOf(box, command, args, { PYTHONPATH }), []);
  expect(issues).toMatchObject([{ rule: 'hard-exit', file: box.path('src/hub/watchdog.py'), line: 2 }]);
  expect(files).toContain(box.path('src/hub/watchdog.py'));
});

test('extra files and folders are read, and a server that is not Python has none', async () => {
  const box = project();
  const launch = launchOf(box, 'node', ['server.js', 'unused.py']);
  const found = async (extra) =>
    (await inspectSource(launch, extra)).issues.map(({ file }) => relative(box.project, file));
  expect(await inspectSource(launch, ['gone.py'])).toEqual({ issues: [], files: [] });
  expect(await found(['unused.py'])).toEqual(['unused.py']);
  expect(await found([box.project])).toEqual(['unused.py', 'src/hub/watchdog.py']);
});

test("a server from elsewhere is not blamed for the project's own modules", async () => {
  const box = project();
  const file = box.write('~/tools/server.py', 'import unused');
  expect(await inspectSource(launchOf(box, 'python3', [file]), [])).toEqual({ issues: [], files: [file] });
});

test('an exit is flagged in a function that another module runs in a thread', async () => {
  const box = scratch();
  const file = box.write('watchdog.py', 'def watch():\n  sys.exit(1)');
  box.write('server.py', 'from watchdog import watch as guard\nthreading.Thread(target=guard).start()');
  const { issues } = await inspectSource(launchOf(box, 'python3', ['server.py']), []);
  expect(issues).toMatchObject([{ file, line: 2, fix: expect.stringContaining('--max-rss') }]);
});
