import { spawn } from 'node:child_process';
import type { Environment } from '../model/host.js';
import { isRecord, parseJson } from '../model/record.js';
import { sendSignal } from './signals.js';

const TIMEOUT_SECONDS = 20;
const MAX_OUTPUT = 256 * 1024;

type CommandOptions = { readonly env: Environment; readonly cwd?: string; readonly signal?: AbortSignal };

function headersIn(output: string): Record<string, string> | undefined {
  const printed = parseJson(output);
  if (!isRecord(printed)) return undefined;
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(printed)) {
    if (typeof value !== 'string') return undefined;
    headers[name] = value;
  }
  return headers;
}

/**
 * Runs the user's shell command that prints a JSON object of headers. An error quotes none of its output, on either
 * stream: that may hold a token which nothing else knows to mask.
 */
export function runHeaderCommand(
  command: string,
  { env, cwd, signal }: CommandOptions,
): Promise<Record<string, string>> {
  return new Promise((resolve, reject) => {
    const child = spawn('/bin/sh', ['-c', command], { env, cwd, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
    const fail = (what: string): void => reject(new Error(`the header command ${what}`));
    const end = (why: string): void => {
      if (child.pid) sendSignal(-child.pid, 'SIGKILL');
      child.stdout.destroy();
      fail(why);
    };
    const cancel = (): void => end('was cancelled');
    const timer = setTimeout(end, TIMEOUT_SECONDS * 1000, `did not end within ${TIMEOUT_SECONDS} s`);
    signal?.addEventListener('abort', cancel);
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > MAX_OUTPUT) end('printed too much');
    });
    child.on('error', (error) => fail(`could not start: ${error.message}`));
    child.on('close', (code, endedBy) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
      const headers = headersIn(output);
      if (code !== 0) fail(endedBy ? `was ended by ${endedBy}` : `exited with code ${code}`);
      else if (headers) resolve(headers);
      else fail('did not print a JSON object of strings');
    });
  });
}
