import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CommandFacts } from '../model/cause.js';
import { findCommand } from './find-command.js';

/** Linux reads no more of a `#!` line. */
const MAX_FIRST_LINE = 256;

function firstLineOf(file: string): string | undefined {
  const descriptor = openSync(file, 'r');
  try {
    const start = Buffer.alloc(MAX_FIRST_LINE);
    return start.toString('utf8', 0, readSync(descriptor, start)).split('\n')[0];
  } finally {
    closeSync(descriptor);
  }
}

/** Looks at the file that a launch would run, to explain a failed start. */
export function inspectCommand(launch: Parameters<typeof findCommand>[0]): CommandFacts {
  const { command: word, cwd } = launch;
  const file = findCommand(launch);
  try {
    if (file) return { word, file, firstLine: firstLineOf(file) };
    return { word, isFolder: word.includes('/') && statSync(resolve(cwd, word)).isDirectory() };
  } catch {
    // It is not there, or it can be run but not read.
    return { word, file };
  }
}
