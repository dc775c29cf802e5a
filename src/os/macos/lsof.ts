// A run of `lsof` is slow, so each question is put for many processes at once.
import type { Host } from '../../model/host.js';
import { runTool, runToolSync } from './system-tools.js';

/** Without `-nP` it looks up host and port names, and without `-w` it warns of each mount that it cannot read. */
const FLAGS = ['-nP', '-w', '-a'];
const WORKING_FOLDER = ['-d', 'cwd', '-Fn'];
const LISTENING = ['-iTCP', '-sTCP:LISTEN', '-Fn'];
const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/** `lsof` doubles a backslash, and writes each byte that its locale cannot print as `\xNN`. */
function unescaped(name: string): string {
  return name.replace(/(?:\\x[\da-f]{2})+|\\([\\bfnrt])/g, (escape, letter: string | undefined) =>
    letter ? (ESCAPES[letter] ?? escape) : Buffer.from(escape.replaceAll('\\x', ''), 'hex').toString(),
  );
}

/** Each value of one field, with its pid. `-F` prints a field on a line of its own, after the field's letter. */
function fieldsIn(output: string, letter: string): [pid: number, value: string][] {
  const fields: [number, string][] = [];
  let pid = 0;
  for (const line of output.split('\n')) {
    if (line.startsWith('p')) pid = Number(line.slice(1));
    else if (line.startsWith(letter)) fields.push([pid, unescaped(line.slice(1))]);
  }
  return fields;
}

const about = (pids: readonly number[], question: readonly string[]): string[] => [
  ...FLAGS,
  '-p',
  pids.join(','),
  ...question,
];

async function ask(host: Host, pids: readonly number[], question: readonly string[]): Promise<string> {
  return pids.length > 0 ? runTool(host, 'lsof', about(pids, question)) : '';
}

/** For a folder that it may not read, `lsof` has an error text in place of the name. */
function foldersIn(output: string): Map<number, string> {
  return new Map(fieldsIn(output, 'n').filter(([, name]) => name.startsWith('/')));
}

export async function workingFolders(host: Host, pids: readonly number[]): Promise<Map<number, string>> {
  return foldersIn(await ask(host, pids, WORKING_FOLDER));
}

export function workingFoldersSync(host: Host, pids: readonly number[]): Map<number, string> {
  return foldersIn(pids.length > 0 ? runToolSync(host, 'lsof', about(pids, WORKING_FOLDER)) : '');
}

export async function pipeReaders(host: Host, pids: readonly number[]): Promise<number[]> {
  const types = fieldsIn(await ask(host, pids, ['-d', '0', '-Ft']), 't');
  return types.flatMap(([pid, type]) => (/^(?:PIPE|FIFO|unix)$/.test(type) ? pid : []));
}

export async function listeners(host: Host, pids: readonly number[], port?: number): Promise<number[]> {
  const addresses = fieldsIn(await ask(host, pids, LISTENING), 'n');
  return pids.filter((pid) =>
    addresses.some(([holder, address]) => holder === pid && (port === undefined || address.endsWith(`:${port}`))),
  );
}

export async function loopbackListeners(host: Host, pids: readonly number[]): Promise<string[]> {
  const addresses = fieldsIn(await ask(host, pids, LISTENING), 'n').map(([, name]) => name.replace('*', '127.0.0.1'));
  return [...new Set(addresses.filter((address) => /^(?:127\.0\.0\.1|\[::1\]):\d+$/.test(address)))];
}
