// A fleet as JUnit XML: each snapshot's suites, under its host's name.
import type { Fleet, FleetEntry } from '../../model/fleet/fleet.js';
import { ageOf } from '../../model/fleet/freshness.js';
import { groupBy } from '../../model/group-by.js';
import { junitDocument, suitesOf, type TestSuite } from '../junit.js';

function entrySuites({ snapshot, findings, replacedBy }: FleetEntry): TestSuite[] {
  if (snapshot && replacedBy === undefined) return suitesOf(snapshot);
  const skipped = replacedBy && `Not counted: ${replacedBy} is newer.`;
  return [{ name: 'mcptether', classname: 'mcptether', cases: [{ name: 'set-up', findings, skipped }] }];
}

export function fleetJunitReport(fleet: Fleet, now: number): string[] {
  const entries = fleet.flat();
  const namesakes = groupBy(entries, ({ name }) => name);
  return junitDocument(
    entries.flatMap((entry) => {
      const { name, file, snapshot } = entry;
      // CI systems tell test cases apart by class name and name alone.
      const origin = namesakes.get(name)?.length === 1 ? name : `${name} (${file})`;
      const properties = { file, ...(snapshot && { takenAt: snapshot.takenAt, age: ageOf(snapshot, now) }) };
      return entrySuites(entry).map((suite) => ({
        ...suite,
        name: `${origin}: ${suite.name}`,
        classname: `${origin}.${suite.classname}`,
        hostname: snapshot?.host,
        properties,
      }));
    }),
  );
}
