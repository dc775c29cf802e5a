// Holds what mcptether says of one server against what the model's calls showed.

/** `tries` are the model's next calls. One failure is allowed, since some clients mend a connection by it. */
export function truthOf(place, tries) {
  const seen = tries.flatMap((round) => round.get(place.name) ?? []);
  const answered = seen.map((one) => one.answered);
  const { offered, pid } = seen[0];
  return {
    offered,
    pid,
    works: answered.every(Boolean),
    fails: !answered.some(Boolean),
    whole: offered.length === place.tools.length,
  };
}

export function verdictOf(snapshot, client, place) {
  const server = snapshot.servers.find((one) => one.name === place.name && one.client === client);
  const findings = snapshot.findings.filter(({ serverId }) => serverId === server?.id);
  const rules = (severity) => findings.filter((one) => one.severity === severity).map(({ rule }) => rule);
  const hidden = server?.tools?.hidden.map(({ name }) => name);
  return {
    connection: server?.connections?.[0],
    pids: server?.instances.flatMap(({ tree }) => tree.map(({ pid }) => pid)) ?? [],
    errors: rules('error'),
    warnings: rules('warning'),
    tools: server?.tools?.offered.filter((name) => !hidden.includes(name)),
  };
}

/** What is wrong with the verdict, if anything. `mustKnow`: there is always evidence, so `unverified` is wrong. */
export function mistakeIn({ connection, errors, warnings, tools }, truth, { healthy, mustKnow, manual }) {
  if (!connection) return 'no connection is shown';
  const { state, evidence } = connection;
  const alarms = [...errors, ...warnings];
  const said = `${state} (${evidence}) [${alarms.join(' ')}]`;
  if (state === 'unverified' && mustKnow) return `not judged: ${said}`;
  if (state === 'unverified' && !(connection.next && manual.includes(evidence)))
    return `a reason that the manual does not list: ${said}`;
  if (truth.fails && state === 'ok') return `false green: ${said}`;
  if (truth.fails && state === 'broken' && errors.length === 0) return `broken, but no error: ${said}`;
  if (!truth.works) return undefined;
  if (truth.whole && (errors.length > 0 || (healthy && (alarms.length > 0 || state === 'broken'))))
    return `false alarm: ${said}`;
  if (state !== 'ok') return undefined;
  if (!truth.whole && alarms.length === 0) return `false green, as the model has only ${truth.offered}: ${said}`;
  if (tools && tools.toSorted().join() !== truth.offered.toSorted().join())
    return `counts ${tools}, but the model has ${truth.offered}`;
  return undefined;
}
