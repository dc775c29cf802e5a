// `mcptether` with no command.
import { defineCommand } from './command.js';
import { ignoreEventCommand } from './event-command.js';
import { DIAGNOSIS, from, json, SCREEN, SELECTION } from './flags.js';
import { hasTerminal } from './output.js';

export const command = defineCommand({
  flags: { ...SELECTION, ...DIAGNOSIS, json: { ...json, help: 'print check --json instead' }, from, ...SCREEN },
  examples: [
    ['mcptether', 'watch this project and every live agent'],
    ['mcptether demo', 'try it on a broken set-up'],
    ['mcptether check --json', 'diagnose once, for a script'],
    ['mcptether fix --wrap', 'keep servers alive through a crash'],
    ['mcptether fix --help', "a command's own flags"],
  ],
  async run(flags) {
    const hasScreen = hasTerminal() && !flags.json;
    if (!hasScreen || flags.from !== undefined) ignoreEventCommand(flags);
    if (!hasScreen) return (await import('./check.js')).command.run(flags, []);
    await (await import('./screen.js')).openScreen(flags);
    return 0;
  },
});
