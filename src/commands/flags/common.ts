// The flags that more than one command has. Each command lists those that it honours.
import type { CliFlag } from '../command.js';
import { clientIds, repeatable, seconds, text } from './parsers.js';
import { parseTimeSpan } from './since.js';

export const DEFAULT_TIMEOUT_SECONDS = 30;
export const DEFAULT_ON_EVENT_SECONDS = 10;

export const project = {
  usage: '--project <dir>',
  help: 'a project folder (repeatable; default: the working directory)',
  parse: repeatable,
};
export const client = {
  usage: '--client <id>',
  help: 'only this client, installed or not (repeatable)',
  parse: clientIds,
};
export const server = { usage: '--server <name>', help: 'only this server (repeatable)', parse: repeatable };
export const mcpConfig = {
  usage: '--mcp-config <file>',
  help: "only the servers in this file, and no client's own (repeatable)",
  parse: repeatable,
};
export const trustProject = {
  usage: '--trust-project',
  help: "run the project's own entries without the client's approval",
};
export const whitelist = {
  usage: '--whitelist <file[#name]>',
  help: 'the tools that should reach the model (repeatable; - is stdin)',
  parse: repeatable,
};
export const production = { usage: '--production', help: 'make one scope, a supervisor and clean exits compulsory' };
export const probe = { usage: '--no-probe', help: 'start no server and contact none' };
export const timeout = {
  usage: '--timeout <seconds>',
  help: `how long a server may take to list its tools (default: ${DEFAULT_TIMEOUT_SECONDS})`,
  parse: seconds,
};
export const json = { usage: '--json', help: 'print JSON' };
export const from = {
  usage: '--from <path...>',
  help: 'open saved snapshots, or folders of them (repeatable)',
  parse: repeatable,
};
export const maxAge = {
  usage: '--max-age <time>',
  help: 'with --from: a snapshot older than this, such as 10m, is out of date',
  parse: parseTimeSpan,
};
export const readOnly = { usage: '--read-only', help: 'remove every key that changes something' };
export const bell = { usage: '--no-bell', help: 'leave the bell and the title alone' };
export const onEvent = {
  usage: '--on-event <command>',
  help: 'run a command with each event as JSON on stdin',
  parse: text,
};
export const onEventTimeout = {
  usage: '--on-event-timeout <seconds>',
  help: `how long that command may take (default: ${DEFAULT_ON_EVENT_SECONDS})`,
  parse: seconds,
};
export const yes = { usage: '-y, --yes', help: 'do not ask' };

/** Which servers a command works on. */
export const SELECTION_FLAGS = { project, client, server, trustProject };
/** What those servers are checked against, and how their tools are listed. */
export const DIAGNOSIS_FLAGS = { whitelist, production, probe, timeout };
export const FROM_FLAGS = { from, maxAge };
export const EVENT_COMMAND_FLAGS = { onEvent, onEventTimeout };
export const SCREEN_FLAGS = { readOnly, bell, ...EVENT_COMMAND_FLAGS };

/** Ignoring one of these would do more than the user allowed, so a command that cannot honour it refuses it. */
export const RESTRICTING_FLAGS: readonly CliFlag[] = [project, client, server, probe, from, readOnly];

/**
 * Every command parses these, before or after its name, since scripts written for release 0.1.0 may pass them to any.
 * The list is closed: a command that does not declare a newer flag rejects it as unknown.
 */
export const GLOBAL_FLAGS: readonly CliFlag[] = [
  ...RESTRICTING_FLAGS,
  trustProject,
  whitelist,
  production,
  timeout,
  json,
  bell,
  onEvent,
  onEventTimeout,
];
