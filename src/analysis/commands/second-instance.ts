// A probe or a drill starts a second instance of a server. For some launches that has side effects.
import { basename } from 'node:path';
import type { Host } from '../../model/host.js';
import type { StdioLaunch } from '../../model/launch.js';
import { LimitError, MAX_BLOCKING_MS, withinTime } from '../../files/parser-limits.js';
import { type LaunchStep, stepsOf } from './launch-steps.js';
import { missingNodePackage } from './node-packages.js';
import { missingPythonPackage } from './python-packages.js';

const CONTAINER_ENGINE = /^(?:docker|podman|nerdctl|finch|container|kubectl|(?:docker|podman)-compose)$/;

function riskOf(step: LaunchStep, host: Host): string | undefined {
  const [command = '', ...args] = step.words;
  if (CONTAINER_ENGINE.test(basename(command)) && args.some((arg) => /^(?:run|exec|start|up)$/.test(arg)))
    return 'it runs in a container, which can outlive a probe';
  if (step.words.some((word) => /(?:^|[/=])mcp-remote(?:$|[@/])/.test(word)))
    return "mcp-remote may open a browser or use up the agent's login";
  const missing = missingNodePackage(step, host) ?? missingPythonPackage(step, host);
  return missing && `${basename(command)} would first install ${missing}`;
}

/**
 * Why starting a second instance of this server may do harm, as a phrase; undefined if it is safe. Only reads files.
 */
export function secondInstanceRisk(launch: StdioLaunch, host: Host): string | undefined {
  const found = withinTime(MAX_BLOCKING_MS, () =>
    stepsOf(launch)
      .map((step) => riskOf(step, host))
      .find(Boolean),
  );
  return found
    ? found.result
    : new LimitError('it takes too long to see what it starts', `${MAX_BLOCKING_MS / 1000} s`).message;
}
