// The flags of a `wrap --url` line that describe the remote server.
import type { RemoteSource } from '../model/launch.js';

const REMOTE_FLAG = /^--(url|header-env|header-command)(?:=(.*))?$/s;

/**
 * Takes them out of a wrapper's flags. Undefined without `--url`. Values are not checked: as written in a config, they
 * may hold references to variables.
 */
export function takeRemoteFlags(words: readonly string[]): { remote: RemoteSource; flags: string[] } | undefined {
  const rest = [...words];
  const flags: string[] = [];
  const headerEnv: Record<string, string> = {};
  let url: string | undefined;
  let headerCommand: string | undefined;
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, flag, attached] = REMOTE_FLAG.exec(word) ?? [];
    const value = flag && (attached ?? rest.shift());
    if (value === undefined) flags.push(word);
    else if (flag === 'url') url = value;
    else if (flag === 'header-command') headerCommand = value;
    else headerEnv[value.replace(/=.*/s, '')] = value.replace(/^[^=]*=?/, '');
  }
  return url === undefined ? undefined : { remote: { url, headerEnv, headerCommand }, flags };
}

export function remoteFlags({ url, headerEnv, headerCommand }: RemoteSource): string[] {
  return [
    '--url',
    url,
    ...Object.entries(headerEnv).flatMap(([header, variable]) => ['--header-env', `${header}=${variable}`]),
    ...(headerCommand === undefined ? [] : ['--header-command', headerCommand]),
  ];
}
