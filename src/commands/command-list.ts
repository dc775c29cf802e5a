// To add a command, export `command` from a file of its own and list it here. Only the one that runs is loaded.
import type { CliCommand } from './command.js';

export type CommandEntry = {
  readonly name: string;
  /** As the help shows them: `<name>` is required and `[name]` is not. */
  readonly args?: string;
  /** What follows `--` is the command of a server. */
  readonly takesServerCommand?: boolean;
  readonly summary: string;
  readonly load: () => Promise<{ readonly command: CliCommand }>;
};

export const COMMANDS: readonly CommandEntry[] = [
  {
    name: 'check',
    takesServerCommand: true,
    summary: 'diagnose once: exit 0 clean, 1 with an error, 2 if it could not run',
    load: () => import('./check.js'),
  },
  {
    name: 'demo',
    summary: 'the monitor on a small, broken set-up in a temporary home',
    load: () => import('./demo.js'),
  },
  {
    name: 'drill',
    args: '[name]',
    takesServerCommand: true,
    summary: "break a new instance's transport, and report how it copes",
    load: () => import('./drill.js'),
  },
  {
    name: 'status',
    summary: 'one line for a status bar; starts and contacts nothing',
    load: () => import('./status.js'),
  },
  {
    name: 'hook',
    summary: 'a Claude Code hook: tells the model when it loses tools; starts nothing',
    load: () => import('./hook.js'),
  },
  {
    name: 'watch',
    summary: 'run with no terminal, and print events and findings as JSON lines',
    load: () => import('./watch.js'),
  },
  {
    name: 'log',
    args: '[name]',
    summary: 'what happened, ended agents included: crashes, their tools, and the timeline',
    load: () => import('./log.js'),
  },
  {
    name: 'tools',
    args: '[name]',
    summary: 'what each tool costs in context, and how much it is used',
    load: () => import('./tools.js'),
  },
  {
    name: 'restart',
    args: '[name]',
    summary: 'restart the live instances of a wrapped server',
    load: () => import('./restart.js'),
  },
  { name: 'fix', args: '[name]', summary: 'show repairs as a diff, then apply them', load: () => import('./fix.js') },
  { name: 'undo', summary: 'take the last repair back', load: () => import('./undo.js') },
];
