import { resolve } from 'node:path';
import { realPath } from '../files/folders.js';
import { hasFailed } from '../model/reply.js';
import { proposeUndo } from '../repair/undo.js';
import { defineCommand, type ValuesOf } from './command.js';
import { client, probe, project, server, yes } from './flags.js';
import { thisHost } from './monitor-options.js';
import { converse } from './output.js';

const FLAGS = {
  yes,
  project: { ...project, help: 'refuse unless the repair was made in this project (repeatable)' },
  client: { ...client, help: 'refuse unless the repair was for this client (repeatable)' },
  server: { ...server, help: 'refuse unless the repair was of this server (repeatable)' },
};

async function undo(flags: ValuesOf<typeof FLAGS>): Promise<number> {
  const host = thisHost();
  const selection = {
    projects: (flags.project ?? []).map((folder) => realPath(resolve(host.cwd, folder))),
    clients: flags.client ?? [],
    servers: flags.server ?? [],
  };
  const reply = await converse(await proposeUndo(host, selection), flags.yes === true);
  return reply.kind !== 'question' && hasFailed(reply) ? 2 : 0;
}

export const command = defineCommand({ flags: FLAGS, alwaysObeys: [probe], run: undo });
