// `mcptether` with no command.
import { defineCommand } from './command.js';
import { warnIgnoredEventCommand } from './shared/event-command.js';
import { DIAGNOSIS_FLAGS, FROM_FLAGS, json, SCREEN_FLAGS, SELECTION_FLAGS } from './flags/common.js';

export const command = defineCommand({
  flags: {
    ...SELECTION_FLAGS,
    ...DIAGNOSIS_FLAGS,
    json: { ...json, help: 'print check --json instead' },
    ...FROM_FLAGS,
    ...SCREEN_FLAGS,
  },
  examples: [
    ['mcptether', 'watch this project and every live agent'],
    ['mcptether demo', 'try it on a broken set-up'],
    ['mcptether check --json', 'diagnose once, for a script'],
    ['mcptether fix --wrap', 'keep servers alive through a crash'],
    ['mcptether fix --help', "a command's own flags"],
  ],
  async run(flags, context) {
    const hasScreen = context.output.isInteractive && !flags.json;
    if (!hasScreen || flags.from !== undefined) warnIgnoredEventCommand(flags);
    if (!hasScreen) return (await import('./check.js')).command.run(flags, context);
    await (await import('./shared/screen.js')).openScreen(flags, context);
    return 0;
  },
});
