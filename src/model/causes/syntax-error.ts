// Recognises source code that does not parse, and finds the file and line in each runtime's report.
import type { Diagnosis } from '../cause.js';
import { MAX_LINE_LENGTH, type StderrLine } from './stderr.js';

/** `JSON.parse` throws a SyntaxError too, and so does the import of a name that a module does not export. */
const EXCEPTION = /^(?:Syntax|Indentation|Tab)Error(?: \[\w+\])?: (?!.*(?:\bJSON\b|export named|Named export))/;
/** Reports with the place on the same line: esbuild and tsx, tsc and ts-node, and shells. */
const ONE_LINE_REPORTS = [
  /^(\S.*?):(\d+):\d+: ERROR: /,
  /^(\S.*?)[(:](\d+)[,:]\d+(?:\):| -) error TS1\d{3}:/,
  /^(\S.*?): (?:line )?(\d+): (?:syntax error|unexpected EOF)/i,
];

/** Python names the place in the last frame before the error, and Node on a line of its own above the source line. */
function placeOf(error: StderrLine, previous: StderrLine | undefined): string | undefined {
  const [, file, line] =
    /^File "(.+)", line (\d+)/.exec(error.framesBefore.at(-1) ?? '') ??
    /^(?:file:\/\/)?([/[].*):(\d+)$/.exec(previous?.text ?? '') ??
    [];
  return file && `${file}:${line}`;
}

function remedyFor(error: string, place = 'the place that its stderr shows'): string {
  return /import statement outside a module|Unexpected token 'export'/.test(error)
    ? `Node reads ${place} as CommonJS. Set "type": "module" in its package.json, or name the file .mjs.`
    : `Correct the code at ${place}. If it is right, the entry starts a runtime that is too old for it.`;
}

/** `messages` are those from the time of the failure, and `report` the lines of its last error. */
export function syntaxError(messages: readonly StderrLine[], report: readonly StderrLine[]): Diagnosis | undefined {
  const named = { cause: 'syntax-error', summary: 'syntax error' } as const;
  for (const { text } of report) {
    const start = text.slice(0, MAX_LINE_LENGTH);
    const [, file, line] = ONE_LINE_REPORTS.map((pattern) => pattern.exec(start)).find(Boolean) ?? [];
    if (file) return { ...named, evidence: text, remedy: remedyFor(text, `${file}:${line}`) };
  }
  const error = report.findLast(({ text }) => EXCEPTION.test(text));
  if (!error) return undefined;
  const place = placeOf(error, messages[messages.indexOf(error) - 1]);
  return { ...named, evidence: place ? `${place}: ${error.text}` : error.text, remedy: remedyFor(error.text, place) };
}
