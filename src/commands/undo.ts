import { resolve } from 'node:path';
import { realPath } from '../files/folders.js';
import { hasFailed } from '../model/reply.js';
import { proposeUndo } from '../repair/undo.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { client, probe, project, server, yes } from './flags/common.js';

const FLAGS = {
  yes,
  project: { ...project, help: 'refuse unless the repair was made in this project (repeatable)' },
  client: { ...client, help: 'refuse unless the repair was for this client (repeatable)' },
  server: { ...server, help: 'refuse unless the repair was of this server (repeatable)' },
};

async function undo(flags: FlagValues<typeof FLAGS>, { host, output }: CommandContext): Promise<number> {
  const selection = {
    projects: (flags.project ?? []).map((folder) => realPath(resolve(host.cwd, folder))),
    clients: flags.client ?? [],
    servers: flags.server ?? [],
  };
  const reply = await output.showReply(await proposeUndo(host, selection), flags.yes === true);
  return reply.kind !== 'question' && hasFailed(reply) ? 2 : 0;
}

export const command = defineCommand({ flags: FLAGS, impliedFlags: [probe], run: undo });
