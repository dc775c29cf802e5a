// The real VS Code, as code-server, with its window in headless Chromium. `scripts/install-vscode.sh` installs it.
import { cpSync, existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, delimiter, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { freePort } from '../../support/set-up.js';

const TOOLS = process.env.VSCODE_TOOLS ?? join(import.meta.dirname, 'tools');
export const DATA = '~/.local/share/code-server';

function findChromium() {
  const found = process.env.PATH.split(delimiter)
    .flatMap((folder) => [join(folder, 'chromium'), join(folder, 'chromium-browser')])
    .find(existsSync);
  if (!found) throw new Error('There is no chromium on the PATH.');
  return found;
}

/** Runs in the page. A window in a browser keeps its log files in IndexedDB. */
async function readBrowserLogs() {
  const resultOf = (request) =>
    new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
  const database = await resultOf(indexedDB.open('vscode-web-db'));
  const store = database.transaction('vscode-logs-store').objectStore('vscode-logs-store');
  const [paths, contents] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  return paths.map((path, at) => [path, new TextDecoder().decode(contents[at])]);
}

/** Opens the scratch project in a window, and resolves once its extension host runs. */
export async function openEditor(box) {
  if (!existsSync(join(TOOLS, 'node_modules'))) throw new Error('Run scripts/install-vscode.sh first.');
  const [port, driverPort] = [await freePort(), await freePort()];
  cpSync(join(import.meta.dirname, 'extension'), box.path('~/extensions/test-driver'), { recursive: true });
  box.start(
    join(TOOLS, 'node/bin/node'),
    [
      join(TOOLS, 'node_modules/code-server/out/node/entry.js'),
      '--auth=none',
      `--bind-addr=127.0.0.1:${port}`,
      `--extensions-dir=${box.path('~/extensions')}`,
      '--disable-telemetry',
      '--disable-update-check',
      '--disable-workspace-trust',
    ],
    { stdio: 'ignore', cwd: box.home, env: { DRIVER_PORT: String(driverPort), EXTENSIONS_GALLERY: '{}' } },
  );
  await expect.poll(async () => (await fetch(`http://127.0.0.1:${port}/healthz`)).ok).toBe(true);

  const { chromium } = createRequire(join(TOOLS, 'package.json'))('playwright-core');
  const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu'], env: box.env });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${port}/?folder=${box.project}`, { timeout: 0 });

  async function ask(...request) {
    const response = await fetch(`http://127.0.0.1:${driverPort}`, { method: 'POST', body: JSON.stringify(request) });
    const { result, error } = await response.json();
    if (error) throw new Error(error);
    return result;
  }
  await expect.poll(() => ask('pid')).toBeTypeOf('number');

  return {
    /** The extension host's. */
    pid: await ask('pid'),
    command: (...words) => ask('command', ...words),
    tools: async () => (await ask('tools')).sort(),
    /** Resolves with the pid of the server process that answered. */
    call: async (tool) => Number(await ask('call', tool)),
    /** The text of each server's log, by file name. */
    async logs() {
      const files = (await page.evaluate(readBrowserLogs)).map(([path, text]) => [basename(path), text]);
      return Object.fromEntries(files.filter(([name]) => name.startsWith('mcpServer.')));
    },
  };
}
