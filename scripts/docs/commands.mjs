// The reference for commands, from the declarations that the program parses its command line with.
import { COMMANDS } from '../../src/commands/command-list.js';
import * as common from '../../src/commands/flags/common.js';
import { command as monitor } from '../../src/commands/monitor.js';
import { usage as wrapUsage } from '../../src/supervisor/flags.js';
import { code, codes, paragraphs, table, withCode } from './markdown.mjs';

const SHARED_FLAGS = Object.values({
  ...common.SELECTION_FLAGS,
  ...common.DIAGNOSIS_FLAGS,
  ...common.EVENT_COMMAND_FLAGS,
  mcpConfig: common.mcpConfig,
});

const flagName = ({ usage }) => /--[\w-]+/.exec(usage)[0];

/** `wrap` has a parser of its own, which declares its flags only in its help. */
function wrapCommand() {
  const help = wrapUsage();
  return {
    title: 'mcptether wrap',
    summary: 'run a server under the supervisor, for the client that launches it',
    usage: help.split('\n\n')[0].replace(/^(?:Usage:)? +/gm, ''),
    flags: [...help.matchAll(/^ {2}(--.*?) {2,}(.*)/gm)].map(([, usage, meaning]) => ({ usage, help: meaning })),
    refused: [],
  };
}

function described(title, { args, takesServerCommand, summary }, { flags, impliedFlags = [] }) {
  const own = Object.values(flags);
  const accepted = [...own, ...impliedFlags].map(flagName);
  return {
    title,
    summary,
    usage: [title, args, '[options]', takesServerCommand && '[-- command [arg...]]'].filter(Boolean).join(' '),
    flags: own,
    refused: common.RESTRICTING_FLAGS.map(flagName).filter((name) => !accepted.includes(name)),
  };
}

/** Every command, with `title` as it is typed and the `names` of the flags that it honours. */
export async function listCommands() {
  const named = await Promise.all(
    COMMANDS.map(async (entry) => described(`mcptether ${entry.name}`, entry, (await entry.load()).command)),
  );
  const summary = 'open the live monitor; with no terminal, print check';
  return [described('mcptether', { summary }, monitor), ...named, wrapCommand()].map((command) => ({
    ...command,
    names: command.flags.map(flagName),
  }));
}

const flagTable = (flags) =>
  table(
    ['Flag', 'Meaning'],
    flags.map(({ usage, help }) => [code(usage), withCode(help)]),
  );

function section({ title, usage, flags, refused }) {
  const own = flags.filter((flag) => !SHARED_FLAGS.includes(flag));
  const shared = flags.filter((flag) => SHARED_FLAGS.includes(flag)).map(flagName);
  return paragraphs(
    `## ${title}`,
    `\`\`\`text\n${usage}\n\`\`\``,
    own.length > 0 && flagTable(own),
    [
      shared.length > 0 && `[Shared flags](#shared-flags): ${codes(shared)}.`,
      refused.length > 0 && `It refuses ${codes(refused)}.`,
    ]
      .filter(Boolean)
      .join('\n'),
  );
}

export async function commandSections() {
  const commands = await listCommands();
  const rows = commands.map(({ title, summary }) => [`[${code(title)}](#${title.replace(' ', '-')})`, summary]);
  return paragraphs(
    table(['Command', 'What it does'], rows),
    '## Shared flags',
    flagTable(SHARED_FLAGS),
    commands.map(section),
  );
}
