// A snapshot as JUnit XML: a suite for each server, with a test case for each of the five steps.
import { RULES, STEPS } from '../model/rules.js';
import type { Finding, Server, Snapshot } from '../model/snapshot.js';
import { connectionsOf } from '../model/caveats.js';
import { stepMarks, verdict } from '../model/verdict.js';
import { findingInFull, placeOf } from './finding-text.js';

type TestCase = {
  readonly name: string;
  readonly findings: readonly Finding[];
  /** Why it could not be judged. */
  readonly skipped?: string;
};
export type TestSuite = {
  readonly name: string;
  readonly classname: string;
  readonly cases: readonly TestCase[];
  /** The server that it is about, whose entry is the place of a finding that names no file. */
  readonly server?: Server;
  readonly hostname?: string;
  readonly properties?: Readonly<Record<string, string>>;
};

/** XML 1.0 cannot hold these even as character references: most controls, lone surrogates, U+FFFE and U+FFFF. */
const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

function escape(text: string): string {
  return text.replace(NOT_XML, '\ufffd').replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}

/** `content` is text, or the lines of child elements. */
function element(
  name: string,
  attributes: Readonly<Record<string, string | number>>,
  content: string | readonly string[] = [],
): string[] {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escape(String(value))}"`);
  const start = `<${name}${written.join('')}`;
  if (content.length === 0) return [`${start}/>`];
  if (typeof content === 'string') return [`${start}>${escape(content)}</${name}>`];
  return [`${start}>`, ...content.map((line) => `  ${line}`), `</${name}>`];
}

const errorsOf = ({ findings }: TestCase): Finding[] => findings.filter(({ severity }) => severity === 'error');

function totals(cases: readonly TestCase[]): Record<string, number> {
  return {
    tests: cases.length,
    failures: cases.filter((one) => errorsOf(one).length > 0).length,
    errors: 0,
    skipped: cases.filter(({ skipped }) => skipped !== undefined).length,
  };
}

function serverSuite(server: Server, snapshot: Snapshot): TestSuite {
  const own = snapshot.findings.filter(({ serverId }) => serverId === server.id);
  const unsettled = connectionsOf(server).find(({ state }) => state !== 'ok');
  const marks = stepMarks(server, snapshot);
  const cases = STEPS.map(({ step, label }, index): TestCase => {
    const mark = marks[index]?.mark;
    const unknown = step === 5 && unsettled ? `${unsettled.state}: ${unsettled.evidence}` : verdict(server, []);
    return {
      name: label,
      findings: own.filter(({ rule }) => RULES[rule].step === step),
      skipped: mark === 'none' ? 'No whitelist applies.' : mark === 'unknown' ? unknown : undefined,
    };
  });
  // CI systems tell test cases apart by class name and name alone.
  const where = snapshot.projects.length > 1 ? ` (${server.project})` : '';
  return { name: server.name, classname: `${server.client}.${server.name}${where}`, cases, server };
}

/** The findings that belong to no server. With no server either, its one case is skipped and not passed. */
function setUpSuite({ findings, servers }: Snapshot): TestSuite {
  const known = new Set<string | null>(servers.map(({ id }) => id));
  const general = findings.filter(({ serverId }) => !known.has(serverId));
  const isEmpty = servers.length === 0 && general.every(({ severity }) => severity !== 'error');
  const cases = [{ name: 'set-up', findings: general, skipped: isEmpty ? 'No MCP servers were found.' : undefined }];
  return { name: 'mcptether', classname: 'mcptether', cases };
}

function caseLines(testCase: TestCase, { classname, server }: TestSuite): string[] {
  const { name, findings, skipped } = testCase;
  const inFull = (some: readonly Finding[]): string =>
    some
      .map((one) => `${one.severity} ${one.rule}: ${findingInFull(one, placeOf(one, server ? [server] : []))}`)
      .join('\n\n');
  const errors = errorsOf(testCase);
  const others = findings.filter((finding) => !errors.includes(finding));
  const [first] = errors;
  return element('testcase', { classname, name }, [
    ...(first ? element('failure', { type: first.rule, message: first.message }, inFull(errors)) : []),
    ...(skipped === undefined ? [] : element('skipped', { message: skipped })),
    ...(others.length > 0 ? element('system-out', {}, inFull(others)) : []),
  ]);
}

function suiteLines(suite: TestSuite): string[] {
  const { name, cases, hostname, properties = {} } = suite;
  const listed = Object.entries(properties).flatMap(([key, value]) => element('property', { name: key, value }));
  return element('testsuite', { name, ...(hostname && { hostname }), ...totals(cases) }, [
    ...(listed.length > 0 ? element('properties', {}, listed) : []),
    ...cases.flatMap((one) => caseLines(one, suite)),
  ]);
}

export function suitesOf(snapshot: Snapshot): TestSuite[] {
  return [setUpSuite(snapshot), ...snapshot.servers.map((server) => serverSuite(server, snapshot))];
}

export function junitDocument(suites: readonly TestSuite[]): string[] {
  const attributes = { name: 'mcptether', ...totals(suites.flatMap(({ cases }) => cases)) };
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...element('testsuites', attributes, suites.flatMap(suiteLines))];
}

export function junitReport(snapshot: Snapshot): string[] {
  return junitDocument(suitesOf(snapshot));
}
