// Splits a command line that has lost the boundaries of its arguments: one from `ps`, or a process title.
import { existsSync } from 'node:fs';
import { parseJson } from '../model/record.js';

/** How many spaces one file's or folder's name may have. */
const MAX_SPACES_IN_NAME = 6;
/** An absolute path, alone or as a flag's value. */
const PATH = /^(?:--?[\w-]+=)?(\/.*)$/s;
const FLAG = /^--?[\w-]+$/;
const JSON_START = /^(?:--?[\w-]+=)?(?=\{(?:["\s]|$))/;
/** In JSON text: a string, or a brace outside one. */
const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|[{}]/g;
/** Each search for the end of a JSON object may read the whole line. */
const MAX_JSON_ARGUMENTS = 8;

/** How many of the following words complete the last name in `path`, going by what is on disk. */
function wordsInName(path: string, following: readonly string[]): number {
  let [joined, count] = [path, 0];
  for (const [at, word] of following.entries()) {
    if (word.startsWith('/') || FLAG.test(word)) break;
    const [name = '', ...below] = word.split('/');
    joined = `${joined} ${name}`;
    if (name !== '' && existsSync(joined)) count = at + 1;
    if (below.length > 0) break;
  }
  return count;
}

/** How many words, from `start` on, make up an absolute path. A file that has gone is known by its folders. */
function wordsInPath(words: readonly string[], start: number): number {
  let path = PATH.exec(words[start] ?? '')?.[1];
  let end = start + 1;
  while (path !== undefined) {
    const more = words.slice(end, end + wordsInName(path, words.slice(end, end + MAX_SPACES_IN_NAME)));
    if (more.length === 0) break;
    path = [path, ...more].join(' ');
    end += more.length;
  }
  return end - start;
}

/** How many words make up the JSON object at the start of `text`; 1 if there is none. */
function wordsInJson(text: string): number {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(JSON_TOKEN)) {
    if (token === '{') depth += 1;
    if (token === '}') depth -= 1;
    if (depth > 0) continue;
    const json = text.slice(0, index + 1);
    return parseJson(json) === undefined ? 1 : json.split(' ').length;
  }
  return 1;
}

/**
 * Splits at spaces, except for those in an absolute path that exists, and in a JSON object such as the value of
 * `--mcp-config`. Any other argument with spaces comes out as several.
 */
export function splitCommandLine(line: string): string[] {
  const words = line.split(' ');
  const argv: string[] = [];
  let jsonArguments = 0;
  for (let at = 0; at < words.length; ) {
    const flag = JSON_START.exec(words[at] ?? '')?.[0];
    const count =
      flag !== undefined && ++jsonArguments <= MAX_JSON_ARGUMENTS
        ? wordsInJson(words.slice(at).join(' ').slice(flag.length))
        : wordsInPath(words, at);
    argv.push(words.slice(at, at + count).join(' '));
    at += count;
  }
  return argv.filter(Boolean);
}
