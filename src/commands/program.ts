// The commands and their flags. Each command's code is loaded only when it runs.
import { Command, CommanderError, Option } from 'commander';
import { version } from '../../package.json';
import { oneLine } from '../model/text.js';
import { DEFAULT_FLAGS } from './default-flags.js';
import type { Flags } from './flags.js';
import { hasTerminal } from './output.js';
import { address, clientIds, pid, repeatable, seconds } from './values.js';

const SCOPES = ['local', 'project', 'user'];

function examples(...lines: readonly (readonly [command: string, meaning: string])[]): string {
  const width = Math.max(...lines.map(([command]) => command.length));
  return `\nExamples:\n${lines.map(([command, meaning]) => `  ${command.padEnd(width)}  # ${meaning}`).join('\n')}`;
}

function finish(code: number): void {
  process.exitCode = code;
}

function sharedFlags(program: Command): Command {
  return program
    .optionsGroup('What to look at:')
    .option('--project <dir>', 'a project folder (repeatable; default: the working directory)', repeatable)
    .option('--client <id>', 'only this client, installed or not (repeatable)', clientIds)
    .option('--server <name>', 'only this server (repeatable)', repeatable)
    .option('--whitelist <file[#name]>', 'the tools that should reach the model')
    .option('--no-probe', 'start no server and contact none')
    .option('--trust-project', "run the project's own entries without the client's approval")
    .option('--production', 'make one scope, a supervisor and clean exits compulsory')
    .option('--timeout <seconds>', 'how long a server may take to list its tools', seconds, DEFAULT_FLAGS.timeout)
    .optionsGroup('Output and alerts:')
    .option('--json', 'print JSON (check, drill)')
    .option('--from <file>', 'open a saved snapshot')
    .option('--read-only', 'remove every key that changes something')
    .option('--no-bell', 'leave the bell and the title alone')
    .option('--on-event <command>', 'run a command with each event as JSON on stdin (monitor, watch)')
    .option('--on-event-timeout <seconds>', 'how long that command may take', seconds, DEFAULT_FLAGS.onEventTimeout)
    .optionsGroup('Other:');
}

function looking(program: Command): void {
  program
    .command('check')
    .description('diagnose once: exit 0 clean, 1 with an error, 2 if it could not run')
    .option('--baseline <file>', 'compare the tools with a saved snapshot')
    .addHelpText(
      'after',
      examples(
        ['mcptether check --json > baseline.json', 'save a baseline'],
        ['mcptether check --trust-project --whitelist launcher.py#ESSENTIAL_TOOLS', 'in CI'],
      ),
    )
    .action(async (_, command: Command) => finish(await (await import('./check.js')).check(command.optsWithGlobals())));
  program
    .command('demo')
    .description('the monitor on a small, broken set-up in a temporary home')
    .action(async (_, command: Command) => finish(await (await import('./demo.js')).demo(command.optsWithGlobals())));
  program
    .command('drill <name>')
    .description("break a fresh copy's transport, and report how it copes")
    .addHelpText('after', examples(['mcptether drill agent-hub', 'exit 1 if it crashes or stays behind']))
    .action(async (name: string, _, command: Command) =>
      finish(await (await import('./drill.js')).drill(name, command.optsWithGlobals())),
    );
  program
    .command('status')
    .description('one line for a status bar; starts and contacts nothing')
    .option('--tmux', "colour it in tmux's syntax")
    .addHelpText('after', examples(["tmux set -g status-right '#(mcptether status --tmux)'", 'in the tmux bar']))
    .action(async (_, command: Command) =>
      finish(await (await import('./status.js')).status(command.optsWithGlobals())),
    );
  program
    .command('watch')
    .description('run with no terminal, and print events and findings as JSON lines')
    .option('--metrics <[host:]port>', 'serve /metrics and /healthz; a bare port binds loopback', address)
    .addHelpText(
      'after',
      examples(
        ['mcptether watch --metrics 9464', 'for Prometheus'],
        ['mcptether watch --on-event ./page-me.sh', 'your own alerts'],
      ),
    )
    .action(async (_, command: Command) => finish(await (await import('./watch.js')).watch(command.optsWithGlobals())));
}

function mending(program: Command): void {
  // `cli.ts` takes `wrap` before we are loaded. It is here to be listed, and to say where its flags go.
  program
    .command('wrap')
    .description('the supervisor that a client launches (see: mcptether wrap --help)')
    .allowExcessArguments()
    .allowUnknownOption()
    .action(() => program.error('error: wrap must come first: mcptether wrap --name NAME -- COMMAND'));
  program
    .command('restart [name]')
    .description('restart the live instances of a wrapped server')
    .option('--all', 'every wrapped server; with a name, every instance of it')
    .option('--agent <pid>', "only this agent's instance", pid)
    .option('-y, --yes', 'do not ask')
    .addHelpText('after', examples(['mcptether restart knowledge', 'after editing its code']))
    .action(async (name: string | undefined, _, command: Command) =>
      finish(await (await import('./restart.js')).restart(name, command.optsWithGlobals())),
    );
  program
    .command('fix [name]')
    .description('show repairs as a diff, then apply them')
    .option('-y, --yes', 'apply without asking')
    .option('--wrap', 'put healthy stdio servers under mcptether wrap too')
    .addOption(new Option('--unwrap', 'take servers out of mcptether wrap').conflicts('wrap'))
    .option('--shared', "allow edits to a project's shared file")
    .addOption(new Option('--keep <scope>', 'reduce a server to its entry in this scope').choices(SCOPES))
    .option('--whitelist-add', 'add stripped tools to the whitelist')
    .option('--end-orphans', 'end servers whose agent is gone')
    .addHelpText(
      'after',
      examples(
        ['mcptether fix', 'show, then ask'],
        ['mcptether fix --wrap --yes', "in a container's entrypoint"],
        ['mcptether fix agent-hub --keep user', 'one scope'],
      ),
    )
    .action(async (name: string | undefined, _, command: Command) =>
      finish(await (await import('./fix.js')).fix(name, command.optsWithGlobals())),
    );
  program
    .command('undo')
    .description('take the last repair back')
    .option('-y, --yes', 'do not ask')
    .action(async (flags: { yes?: boolean }) => finish(await (await import('./undo.js')).undo(flags)));
}

async function withoutCommand(program: Command): Promise<void> {
  const [word] = program.args;
  if (word !== undefined) {
    const { nearestName } = await import('../model/nearest-name.js');
    const nearest = nearestName(
      word,
      program.commands.map((command) => command.name()),
    );
    program.error(`error: unknown command '${oneLine(word)}'${nearest ? `\n(Did you mean ${nearest}?)` : ''}`);
  }
  const flags = program.opts<Flags>();
  finish(
    hasTerminal() && !flags.json
      ? await (await import('./monitor.js')).monitor(flags)
      : await (await import('./check.js')).check(flags),
  );
}

export function programOf(): Command {
  const program = sharedFlags(new Command('mcptether'))
    .description(
      'Shows why an AI agent lost its MCP tools, and puts it right.\nWith no command it opens the live monitor; with no terminal it prints check.',
    )
    .version(version)
    .exitOverride()
    .showHelpAfterError('(mcptether --help lists the commands and flags)')
    .configureHelp({ showGlobalOptions: true })
    .addHelpText(
      'after',
      examples(
        ['mcptether', 'watch this project and every live agent'],
        ['mcptether demo', 'try it on a broken set-up'],
        ['mcptether check --json', 'diagnose once, for a script'],
        ['mcptether fix --wrap', 'keep servers alive through a crash'],
      ),
    );
  looking(program);
  mending(program);
  return program
    .helpCommand(true)
    .allowExcessArguments()
    .action(() => withoutCommand(program));
}

export async function run(args: readonly string[]): Promise<void> {
  try {
    await programOf().parseAsync(args, { from: 'user' });
  } catch (error) {
    // Commander has already said what was wrong.
    if (!(error instanceof CommanderError)) throw error;
    finish(error.exitCode === 0 ? 0 : 2);
  }
}
