// Claude Code records each running session in `sessions/<pid>.json`, in its config folder.
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Files } from '../../files/files.js';
import type { Host } from '../../model/host.js';
import { ifValid } from '../../model/schema-parts.js';
import type { RecordedSession } from '../adapter.js';
import { configFolderOf } from './paths.js';

/** The format is not documented, so an optional field of another type is dropped and the session is kept. */
const sessionSchema = z.object({
  pid: z.number(),
  cwd: z.string(),
  procStart: ifValid(z.union([z.string(), z.number()])),
  sessionId: ifValid(z.string()),
  entrypoint: ifValid(z.string()),
  name: ifValid(z.string()),
  nameSource: ifValid(z.string()),
});

/** The entry points of `claude` and `claude -p`. Any other, such as `sdk-ts` or `sdk-py`, is a program on the Agent SDK. */
const COMMAND_LINE = /^(?:sdk-)?cli$/;

/** Not from `kind`, which is `interactive` under the Agent SDK too. */
function modeOf(entrypoint: string | undefined): RecordedSession['mode'] {
  if (entrypoint === undefined) return 'unknown';
  return entrypoint === 'cli' ? 'interactive' : 'headless';
}

export function readSessions(host: Host, files: Files): RecordedSession[] {
  const folder = join(configFolderOf(host), 'sessions');
  // The `.key` file beside each of these is a secret, and is never opened.
  const names = files.names(folder).filter((name) => /^\d+\.json$/.test(name));
  return names.flatMap((name) => {
    const { data } = sessionSchema.safeParse(files.json(join(folder, name)).value);
    if (!data) return [];
    const { pid, cwd, procStart, sessionId, entrypoint, nameSource = 'user' } = data;
    // `--name` and `/rename` set the name. One that Claude Code made up means nothing to the user.
    const given = nameSource === 'user' ? data.name : undefined;
    return {
      pid,
      project: cwd,
      startKey: procStart?.toString(),
      session: sessionId,
      name: given,
      mode: modeOf(entrypoint),
      startedFromCode: entrypoint !== undefined && !COMMAND_LINE.test(entrypoint),
    };
  });
}
