// Telling from an invocation what will happen when its server dies.
import { basename, resolve } from 'node:path';
import type { Files } from '../files/files.js';
import { findCommand } from '../files/find-command.js';
import { firstLine } from '../files/text-file.js';
import { type Launch, readWrapLine, type StdioLaunch } from '../model/launch.js';

export const SHELL = /^-?(?:ba|da|z|k|a)?sh$/;

/** `while true`, `until server`, `while ! server` and `for ((;;))`; not a loop that reads lines or parses options. */
const ENDLESS =
  /(?:^|[\s;&|({])(?:while\s+(?:true\b|:|\/(?:usr\/)?bin\/true|!|sleep\b|\(\(|\[\[?\s+(?!"?\$(?:#|\{?1))[^\]]*\]\]?)|until\s|for\s*\(\(\s*;\s*;\s*\)\))[\s\S]*?\bdo\b[\s\S]*\bdone\b/;

export type ShellScript = { readonly text: string; readonly file?: string };

/** The shell code that a command runs: inline after `-c`, or in a script file. */
export function shellScriptOf(
  launch: Pick<StdioLaunch, 'command' | 'args' | 'cwd' | 'env' | 'inherited'>,
  files: Files,
): ShellScript | undefined {
  const { command, args, cwd } = launch;
  let file: string | undefined;
  if (SHELL.test(basename(command))) {
    const inline = args.findIndex((arg) => /^-[a-z]*c$/.test(arg));
    if (inline >= 0) return { text: args.slice(inline + 1).join(' ') };
    const script = args.find((arg) => !arg.startsWith('-'));
    file = script && resolve(cwd, script);
  } else {
    file = findCommand(launch);
    if (file && !/^#!.*[/ ](?:ba|da|z|k|a)?sh\b/.test(firstLine(file))) return undefined;
  }
  const text = file && files.text(file);
  return text ? { text, file } : undefined;
}

export function isRestartLoop({ text }: ShellScript): boolean {
  const code = text.replace(/(?:^|\s)#.*$/gm, '');
  const loop = ENDLESS.exec(code);
  // A loop that only waits for something, such as a database, is followed by the server itself.
  return (
    loop !== null &&
    !/^\s*(?:exec|node|npx|python[\d.]*|uvx?|bun|deno|docker|java)\s/m.test(
      code.slice(loop.index + loop[0].length).replace(/;|&&/g, '\n'),
    )
  );
}

/** What an entry puts around its server. */
export function supervisorOf(launch: Launch | undefined, files: Files, depth = 0): 'mcptether' | 'shell-loop' | 'none' {
  if (launch?.transport !== 'stdio') return 'none';
  if (readWrapLine([launch.command, ...launch.args])) return 'mcptether';
  const script = shellScriptOf(launch, files);
  if (!script) return 'none';
  if (/^[^#\n]*mcptether\S* wrap /m.test(script.text)) return 'mcptether';
  if (isRestartLoop(script)) return 'shell-loop';
  // `bash -lc ./start.sh` is a common way to get a login PATH.
  const inner = script.file ? undefined : /^(?:exec )?([\w./-]+)/.exec(script.text)?.[1];
  return inner && depth === 0
    ? supervisorOf({ ...launch, command: inner, args: script.text.split(' ').slice(1) }, files, 1)
    : 'none';
}
