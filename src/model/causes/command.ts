// Why a command cannot be started. The system says ENOENT or EACCES for each of these, so the file itself has to tell.
import type { CommandFacts, Diagnosis } from '../cause.js';
import { isWholeLine } from '../launch.js';

export function lineEndingsRemedy(script = 'The script'): string {
  return `${script} has Windows (CRLF) line endings. Convert them to LF, with dos2unix or in your editor.`;
}

export function commandFault({ word, file, isFolder, firstLine }: CommandFacts): Diagnosis | undefined {
  const fault = (summary: string, remedy: string): Diagnosis => ({ cause: 'missing-command', summary, remedy });
  if (isFolder) return fault('command is a folder', `${word} is a folder. Name the program in it.`);
  if (!file && word !== word.trim())
    return fault('command has spaces round it', `Remove the spaces round the command: write "${word.trim()}".`);
  if (!file && isWholeLine(word))
    return fault('command holds its arguments', 'Keep only the program in "command", and put the rest in "args".');
  return /^#!.*\r$/.test(firstLine ?? '') ? fault('script has CRLF line endings', lineEndingsRemedy(file)) : undefined;
}

/** For a script that exists, although the system says that there is no such file. */
export function missingInterpreter({ file, firstLine }: CommandFacts): Diagnosis | undefined {
  const interpreter = /^#! *(\S+)/.exec(firstLine ?? '')?.[1];
  if (!file || !interpreter) return undefined;
  return {
    cause: 'missing-command',
    summary: "script's interpreter is missing",
    remedy: `The #! line of ${file} names ${interpreter}, which does not exist. Correct that line, or rebuild the virtualenv if it was moved.`,
  };
}
