import { expect, test } from 'vitest';
import { createMasker, secretsInArguments, secretsInTable } from '../../src/model/mask.js';
import { commandLine, oneLine, plain } from '../../src/model/text.js';

const bare = createMasker([]);

test.each([
  ['postgres://app:hunter2pass@db/main', 'postgres://app:•••@db/main'],
  ['https://example.com/mcp?key=abc&x=1', 'https://example.com/mcp?key=•••&x=•••'],
  ['https://example.com/s/Zm9vYmFyMTIzNDU2Nzg5MGFiY2Rl/mcp', 'https://example.com/s/•••/mcp'],
  ['Authorization: Bearer abc.def', 'Authorization: •••'],
  ['{"api_key":"abc def"}', '{"api_key":•••}'],
  ['run --token abc --port 80', 'run --token ••• --port 80'],
  ['saw ghp_abcdefghijklmnopqrstuvwx here', 'saw ••• here'],
])('a credential is masked by its shape: %s', (text, masked) => {
  expect(bare.text(text)).toBe(masked);
});

test.each([
  'exit code 1',
  'Basic authentication failed',
  'at file:///srv/node_modules/a1b2c3d4e5f6a7b8c9d0e1f2/x.js:3',
  '--token ${TOKEN}',
])('ordinary text is left alone: %s', (text) => expect(bare.text(text)).toBe(text));

test('known values are masked bare, escaped, encoded, split by a colour code, and line by line', () => {
  const { text } = createMasker(
    secretsInTable({
      A: 'p@ss "word"',
      B: 'first-line\nsecond-line',
      C: 'Bearer opaque-one',
      D: 'true',
      HOME: '/home/dev',
    }),
  );
  expect(text('p@ss \\"word\\" p%40ss+%22word%22 second-line opaque\x1b[0m-one true /home/dev')).toBe(
    '••• ••• ••• ••• true /home/dev',
  );
});

test('arguments lose their credentials, which are then known in free text too', () => {
  const args = [
    '--api-key',
    'value-one',
    '-e',
    'NAME=value-two',
    '--header',
    'X-Own: value-three',
    '--password=value-four',
    '/data',
  ];
  expect(bare.args(args)).toEqual([
    '--api-key',
    '•••',
    '-e',
    'NAME=•••',
    '--header',
    'X-Own: •••',
    '--password=•••',
    '/data',
  ]);
  expect(secretsInArguments(args)).toEqual(['value-one', 'value-two', 'value-three', 'value-four']);
});

test("a tool's name keeps an ordinary word that is also a variable's value", () => {
  const { name } = createMasker(['production', 'k3y-9f8e7d']);
  expect([name('deploy_production'), name('use_k3y-9f8e7d')]).toEqual(['deploy_production', 'use_•••']);
});

test('control sequences go, and text stays', () => {
  expect(plain('a\x1b[2Jb\x1b]0;title\x07c\x9b31md\re\u202ef\ng')).toBe('abcdef\ng');
  expect(oneLine('a\n b😀😀', 5)).toBe('a b…');
  expect(commandLine(['node', "it's $(here)"])).toBe("node 'it'\\''s $(here)'");
});

test.each([
  [['env', 'NOTION_INTEGRATION=PLANTED', 'node']],
  [['sh', '-c', 'DB_CONN=PLANTED1 API_TOKEN_V2=PLANTED2 run -e FOO=PLANTED3 --header "X-Org: PLANTED4"']],
  [['SECRET_KEY_BASE=PLANTED', '--tokens=PLANTED']],
  [['--oauth2Bearer', 'PLANTED', '--pw', 'PLANTED', '--headers', 'X-Team', 'PLANTED', '--user', 'bob:PLANTED']],
  [['{"password" : "PLANTED"}', '--password=ab;PLANTED', 'bob:PLANTED@tcp(db)/x']],
  [['postgres://bob:a#PLANTED@db/x', 'redis://bob:a/PLANTED@db', 'Bearer PLANTEDLETTERS']],
])('no credential is left in %j', (args) => {
  expect(bare.args(args).join(' ')).not.toContain('PLANTED');
});

test('an ordinary command line is left as it is', () => {
  const args = [
    'PYTHONPATH=/srv',
    'npx',
    '-y',
    '@scope/server@1.2',
    '--port',
    '80',
    '--user',
    '1000:1000',
    'http://localhost:80/a@b',
    '--keyspace',
    'main',
  ];
  expect(bare.args(args)).toEqual(args);
});

test('the credential inside a value is known by itself', () => {
  const { text } = createMasker(
    secretsInTable({
      DB: 'postgres://me:inner-one@db/x',
      HEADERS: '{"X-Own":"Bearer inner-two"}',
      WEBHOOK_PATH: '/inner-three',
    }),
  );
  expect(text('inner-one inner-two /inner-three')).toBe('••• ••• •••');
});
