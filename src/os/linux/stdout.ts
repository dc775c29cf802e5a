import { readProcFolder, readProcLink } from './proc.js';

/** Some servers move the protocol's stream to another descriptor, so a missing descriptor 1 alone proves nothing. */
export function hasClosedStdout(pid: number): boolean {
  if (readProcLink(`${pid}/fd/1`) !== undefined) return false;
  const kind = /^(?:pipe|socket):/.exec(readProcLink(`${pid}/fd/0`) ?? '')?.[0];
  if (!kind) return false;
  const others = readProcFolder(`${pid}/fd`)
    .filter((fd) => Number(fd) > 2)
    .map((fd) => readProcLink(`${pid}/fd/${fd}`));
  // A runtime's own pipe appears twice, once for each end.
  return !others.some((link) => link?.startsWith(kind) && others.indexOf(link) === others.lastIndexOf(link));
}
