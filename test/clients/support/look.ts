import { clientConfigsOf, mergeClientConfigs } from '../../../src/clients/discovery.js';
import { Files } from '../../../src/files/files.js';

export const discoverServers = (options) => mergeClientConfigs([...clientConfigsOf(options)]);

/** What the adapters make of a scratch home. `client` reads one client whether or not it is installed. */
export function look(box, { client, env, project = box.project, trust = false, argv, platform = 'linux' } = {}) {
  const host = { ...box.host, platform, env: { ...box.env, ...env } };
  const agents = argv ? [{ client, mode: 'interactive', project, sessions: [], process: { pid: 7, argv } }] : [];
  const found = discoverServers({
    host,
    files: new Files(),
    projects: [project],
    trusted: trust ? [project] : [],
    agents,
    clients: client ? [client] : [],
  });
  const server = (name) => found.servers.find((one) => one.name === name);
  const entries = found.servers.flatMap((one) => one.entries);
  return {
    ...found,
    server,
    winner: (name) => server(name)?.main.winner,
    states: (name) => server(name).entries.map(({ scope, state }) => `${scope} ${state}`),
    /** Every issue, of files and of entries. */
    said: [...found.issues, ...entries.flatMap(({ issues }) => issues)],
    /** Of tools with these names, the ones that reach the model. */
    reaching(name, tools) {
      const { resolution, winner } = server(name).main;
      const { hidden } = resolution.viewTools(
        winner,
        tools.map((tool) => ({ name: tool, faults: [] })),
      );
      return tools.filter((tool) => !hidden.some((one) => one.name === tool));
    },
  };
}
