import { describe, expect, test } from 'vitest';
import { createBlockMasker, createMasker, MASK, secretsInArguments } from '../../src/model/mask.js';
import { keyMarker, madeUp } from './made-up.js';

const bare = createMasker([]);
const { hex, mixed, letters, lower, lowerDigits, upperDigits, digits, base64, base64url, password, uuid } = madeUp(11);
/** Nothing about this value is telling, so only its place can give it away. */
const WEAK = 'plumtree';

/** A row is a text in which `§` stands for the secret, and the secret. */
const filled = (rows) => rows.map(([shape, secret = WEAK]) => ({ shape, secret }));
const fill = (text, secret) => text.replaceAll('§', () => secret);

function expectNoPartOf(secret, shown) {
  const parts = Array.from({ length: secret.length - 5 }, (_, at) => secret.slice(at, at + 6));
  expect(shown).toContain(MASK);
  expect(
    parts.filter((part) => shown.includes(part)),
    shown,
  ).toEqual([]);
}

const IN_ARGUMENTS = [
  [['--serviceRoleKey', '§']],
  [['--dbPass', '§']],
  [['--jwt', '§']],
  [['--config', '{"openaiKey":"§"}']],
  [['DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=§;EndpointSuffix=core.windows.net']],
  [['mysql://u:§@h'], `123/${WEAK}`],
  [['--licence', '§'], mixed(32)],
  [['--workspace=§'], hex(32)],
  [['-k', '§'], letters(24)],
  [['-p§'], mixed(20)],
  [['server.js', '§'], lowerDigits(32)],
  [['server.js', '§'], lower(32)],
  [['server.js', '§'], upperDigits(20)],
  [['server.js', '§'], digits(24)],
  [['server.js', '§'], uuid()],
  [['server.js', '§'], hex(40)],
  [['server.js', '§'], `${base64(20)}/${base64(22)}=`],
  [['server.js', '§'], `/${mixed(39)}`],
  [['server.js', '§'], base64url(43)],
  [['--login', '§'], password(24)],
  [['--seat', '§'], Array.from({ length: 5 }, () => upperDigits(5)).join('-')],
  [['--team', '§'], `acme_live_${mixed(24)}`],
  [['--bot', '§'], `${mixed(24)}.${mixed(6)}.${base64url(27)}`],
  [['--config', '{"nested":{"thing":["§"]}}'], mixed(28)],
  [['--config', '{\\"thing\\":\\"§\\"}'], hex(32)],
  [['--set', 'vendor.thing=§,region=eu'], mixed(24)],
  [['Server=db;User Id=sa;Password=§;Encrypt=true']],
  [['Driver=x;Uid=sa;Pwd={§};'], `${WEAK};pear`],
  [['host=db user=app password=§ dbname=shop']],
  [['jdbc:sqlserver://db:1433;user=sa;password=§']],
  [['jdbc:postgresql://db/shop?user=app&password=§']],
  [['mongodb+srv://app:§@cluster.example.net/shop'], `${WEAK}@pear`],
  [['redis://:§@cache:6379/0']],
  [['https://§@git.example.com/a/b.git']],
  [['https://§:x-oauth-basic@git.example.com/a/b.git'], hex(40)],
  [['https://example.com/§/sse'], uuid()],
  [['https://example.com/hooks/§'], letters(24)],
  [['https://example.com/bot123456789:§/send'], base64url(35)],
  [['https://example.com/mcp?profile=§']],
  [['https://example.com/mcp?§'], mixed(24)],
  [['https://example.com/mcp#§'], mixed(24)],
  [['--header', 'X-Thing: §']],
  [['--header=Authorization:Bearer §']],
  [['sh', '-c', 'exec server --thing § --port 80'], mixed(24)],
  [['sh', '-c', "export THING='§'; server"]],
  [['sh', '-c', 'echo § | server'], hex(32)],
  [['sh', '-c', 'curl -u bob:§ example.com']],
  [['-Dspring.datasource.password=§']],
  [['-e', 'thing=§']],
  [['--cfg', 'tenant:§'], mixed(22)],
  [['bob:§@db.example.com:5432'], 'plumtree42'],
  [['scott/§@//db:1521/orcl'], 'plumtree42'],
  [['--index-url', 'https://pkgs.example.com/t/§/simple'], `tk-${uuid()}`],
  [['--data', 'a=1&thing=§&b=2'], lowerDigits(26)],
  [['sh', '-c', 'mysql -uroot -p§ shop']],
  [['sh', '-c', 'sshpass -p § ssh hub']],
  [['redis-cli', '-a', '§']],
  [['--wallet', '§'], `0x${hex(64)}`],
  [['--hook', '§'], `T${upperDigits(8)}/B${upperDigits(8)}/${mixed(24)}`],
  [['--hook', 'hooks.example.com/services/§'], mixed(24)],
  [['--client', '§'], `${mixed(3)}8Q~${mixed(10)}.${mixed(8)}_${mixed(14)}`],
  [['--app', '§'], `${digits(4)}|${mixed(40)}`],
  [['--pair', '§'], `${hex(24)}:${hex(64)}`],
  [['--base', '§'], `pat${mixed(14)}.${hex(64)}`],
  [['--config', '{"env":{"THING":"§"}}'], password(20)],
  [['--config={thing: §}'], mixed(18)],
  [['https://example.com/a;jsessionid=§']],
  [['amqps://bob:§@mq/vhost?heartbeat=5'], 'plum?tree#x'],
  [['/token:§']],
  [['https://bob:§@example.com'], `123/${WEAK}`],
  [['--login', 'admin:§']],
  [['--proxy-user', 'bob:§']],
  [['-uadmin:§']],
  [['--user=admin:§']],
  [['--seed-phrase', '§']],
  [['--totp', '§']],
  [['--privkey', '§']],
  [['--mysqlpass', '§']],
  [['{"env":{"SHOP_LOGIN":"§"}}']],
  [['{"tokens":{"github":"§"}}']],
  [['secrets:\n  port: 80\n  shop: §']],
  [['api_keys:\n- §']],
  [['sh', '-c', 'echo § | docker login --password-stdin']],
  [['ldapsearch', '-w', '§']],
];

const IN_TEXT = [
  ['API_KEY = "§"'],
  ['password:   §'],
  ['password: §', `${WEAK} and pears`],
  ['password\t=\t§'],
  ["secret => '§'"],
  [':api_key=>"§"'],
  ['token := "§"'],
  ['{"clientSecret": "§", "port": 80}'],
  ['{"password":"§"}', `pear\\"${WEAK}`],
  ['{"body":"{\\"api_key\\": \\"§\\"}"}'],
  ['{"api_keys": ["first", "§"]}'],
  ['{"name": "DB_PASSWORD", "value": "§"}'],
  ["{'db_pass': b'§'}"],
  ["Settings(api_key=SecretStr('§'), port=80)"],
  ["os.environ['HUB_TOKEN'] = '§'"],
  ['api_key: str = "§"'],
  ["[('authorization', '§')]"],
  ["Command '['hub', '--token', '§']' returned 1"],
  ['Config{Password:§ Port:80}'],
  ['<password>§</password>'],
  ['<ns:apiKey><![CDATA[§]]></ns:apiKey>'],
  ['<add key="ApiKey" value="§"/>'],
  ['<login user="bob" password="§"/>'],
  ['private_key: |\n  §\nport: 80'],
  ['password="§', `never closed ${WEAK}`],
  ['password=§ next=1', `a;b&${WEAK}`],
  ['Cookie: theme=dark; sid=§'],
  ['set-cookie: a=1; Path=/, b=§; HttpOnly'],
  ['{"cookie": "a=1; b=§"}'],
  ['Authorization: Token §'],
  ['Proxy-Authorization: Digest username="bob", response="§"'],
  ['X-Api-Key:§'],
  ['sent Bearer §', 'plum.tree-42'],
  ['the password is §', 'plumtree42'],
  ["login failed with password '§'"],
  ['invalid key §', hex(32)],
  ['using §', `hf_${letters(34)}`],
  ['using §', `npm_${mixed(36)}`],
  ['using §', `ghp_${'a'.repeat(36)}`],
  ['using §', `github_pat_${mixed(22)}_${mixed(59)}`],
  ['using §', `glpat-${base64url(20)}`],
  ['using §', `sk-ant-api03-${base64url(93)}`],
  ['using §', `rk_live_${mixed(24)}`],
  ['using §', `xoxb-${digits(12)}-${digits(12)}-${mixed(24)}`],
  ['using §', `AKIA${upperDigits(16)}`],
  ['using §', `AIza${base64url(35)}`],
  ['using §', `eyJ${base64url(20)}.${base64url(40)}.${base64url(43)}`],
  ['using §', `dop_v1_${hex(64)}`],
  ['using §', `SK${hex(32)}`],
  ['using §', `${hex(32)}-us12`],
  ['using §.', `unheard_of_${mixed(30)}`],
  ['using §', base64(40)],
  [`${keyMarker('BEGIN')}\n${base64(64)}\n§\n${keyMarker('END')}`],
  [`${base64(64)}\n§\n${keyMarker('END')}`],
  [`{"pem":"${keyMarker('BEGIN', 'EC')}\\n§\\n${keyMarker('END', 'EC')}\\n"}`],
  ['PASSWORD ....... §'],
  ['| api_key | § |'],
  ['api key: §'],
  ['Secret Access Key : §'],
  ['password (from env): §'],
  ['%{"api_token" => "§"}'],
  ['[db_password] => §'],
  ['"token":\n  "§"'],
  ['password: “§”'],
  ['client_secret%3D§%26scope%3Dread'],
  ['{&quot;password&quot;:&quot;§&quot;}'],
  ['"{\\"a\\":\\"{\\\\\\"secret\\\\\\":\\\\\\"§\\\\\\"}\\"}"'],
  ['+ export HUB_TOKEN=§'],
  ['//registry.example.com/:_authToken=§'],
  ['machine example.com login bob password §', 'plumtree9'],
  ["headers: Map(1) { 'x-auth-token' => [ '§' ] }"],
  ['map[Authorization:[Bearer §]]'],
  ['Config { token: Some("§") }'],
  ["CREATE USER bob IDENTIFIED BY '§'"],
  ['GET /v1/items?thing=§ 401', hex(32)],
  ['token\u00a0=\u00a0§'],
  ['cookies={"a": "1", "sid": "§"}'],
  ['passwords:\n  - §'],
  ['accessToken(§)', hex(32)],
  [[keyMarker('BEGIN'), base64(70), '§', keyMarker('END')].map((line) => `10:00 INFO ${line}`).join('\n')],
  ['Client Secret....: §'],
  ['Password for bob: §'],
  ['api_key: Optional[str] = "§"'],
  ['API_KEY ?= §'],
  ['api_key <- "§"'],
  [':api-key "§"'],
  ['password：§'],
  ['**Token**: §'],
  ['`API_KEY`: §'],
  ["[ 'x-api-key', '§' ]"],
  ['<key>Password</key><string>§</string>'],
  ['Incorrect API key provided: §'],
  ['API_KEY is set to: §'],
  ["spawnargs: [\n  '--token',\n  '§'\n]"],
  ['auth=("bob", "§")'],
  ["HTTPBasicAuth('bob', '§')"],
  ['api_keys[prod] = §'],
  ['db_pass_ro=§'],
  ['API_KEY → §'],
  ['{\\u0022token\\u0022:\\u0022§\\u0022}'],
  ['password =\n  "§"'],
  ['{"apiKeys": [\n  "§"\n]}'],
  ['"tokens": {\n  "github": "§"\n}'],
  ['"postgres:\\/\\/u:§@db"'],
  ['token: Bearer § sent'],
  ['bad password: § was refused'],
];

const ORDINARY_ARGUMENTS = [
  '@modelcontextprotocol/server-sequential-thinking@2025.7.1',
  'awslabs.aws-documentation-mcp-server@latest',
  'mcp-server-sqlite==0.6.2',
  'hub[postgres,redis]>=1.2.0rc1',
  'hub@0.0.0-canary-20250101-9f8e7d6',
  'github.com/example/k8s-mcp-server/cmd/stdio@v1.12.0',
  `ghcr.io/example/hub@sha256:${hex(64)}`,
  `ghcr.io/example/hub:${hex(40)}`,
  `git+https://github.com/example/hub@${hex(40)}`,
  `github:example/hub#${hex(40)}`,
  `--rev=${hex(40)}`,
  `/home/dev/.npm/_npx/${hex(16)}/node_modules/.bin/hub`,
  `/nix/store/${lowerDigits(32)}-nodejs-20.11.1/bin/node`,
  `/var/folders/zz/${lowerDigits(30)}/T/hub`,
  `~/Library/Application Support/Code/User/workspaceStorage/${hex(32)}`,
  `./runs/${uuid()}`,
  `dist/chunk-${mixed(20)}.js`,
  'type=bind,src=/srv/data,dst=/data,readonly',
  'https://mcp.example.com/v1/streamable-http-endpoint-2025/mcp',
  'http://registry:4873/@scope/hub',
  'ssh://git@example.com/team/hub.git',
  'postgresql://localhost:5432/analytics_warehouse',
  'shop.c9akciq32xyz.eu-west-1.rds.amazonaws.com',
  'arn:aws:iam::123456789012:role/ReadOnlyAccess',
  'Qwen/Qwen2.5-Coder-32B-Instruct-GPTQ-Int4',
  '@swc/html-win32-arm64-msvc',
  'x86_64-unknown-linux-gnu',
  'org.example.hub.XMLHttpRequestHandlerFactory',
  'listPullRequestReviewComments,getFileContents',
  'internationalization',
  '--max-old-space-size=4096',
  '--max-tokens=4096',
  '--token-file=/run/secrets/hub',
  '--auth-type=oauth',
  '2025-11-25T10:00:00.000Z',
  '[2001:db8:85a3:8d3:1319:8a2e:370:7348]:8080',
  '**/*.{ts,tsx,js,jsx,mjs,cjs}',
  '{"port":8080,"logLevel":"debug"}',
  '${HUB_TOKEN}',
  'mcp-server-qdrant-fastembed-bge-m3',
  '@azure/mcp-linux-x64@0.5.10',
  'pyspark==3.5.1+hadoop3.cdh7',
  'torch-2.4.0+cu121-cp312-cp312-linux_x86_64.whl',
  'sentence-transformers/all-MiniLM-L6-v2',
  'us.anthropic.claude-3-5-sonnet-20241022-v2:0',
  'meta-llama/Llama-3.1-405B-Instruct-FP8',
  'projects/shop-prod-421907/locations/europe-west4',
  'gke_shop-prod_us-central1-a_cluster-1',
  'Donaudampfschifffahrtsgesellschaft',
  'wyszukiwarka-przedsiebiorstw',
  '-XX:+UseG1GC',
  '-Dlog4j2.formatMsgNoLookups=true',
  'SELECT id FROM t WHERE x>1',
  '^[a-z0-9]{3,16}(-[a-z0-9]+)*$',
  '0 */6 * * MON-FRI',
  'America/Argentina/Buenos_Aires',
  'chromium_headless_shell-1148',
  'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko)',
  'unix:///run/user/1000/podman/podman.sock',
  's3://shop-logs/2025/11/25',
  'kubectl,helm,k9s,psql,jq,yq,gh,awscli',
  'C:\\Users\\dev\\AppData\\Roaming\\npm\\npx.cmd',
  'nvcr.io/nvidia/cuda:12.4.1-cudnn9-ubuntu22.04',
  '--ssh-key=~/.ssh/id_ed25519',
  'TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384',
  'npm:hub@next.release',
  'node:20@sha256:0123abcd',
  'git@example.com:team/hub.git',
  '--secrets-backend=vault',
  '--password-store=basic',
  '--token-budget=8000',
  '--auth=none',
  '{"env":{"PATH":"/usr/bin"},"tokens":{"input":12}}',
];

const ORDINARY_TEXT = [
  "KeyError: 'HUB_API_KEY'",
  'Missing key: HUB_API_KEY',
  'HUB_TOKEN is required',
  'password: null',
  'TokenExpiredError: jwt expired',
  'SyntaxError: Unexpected token \'<\', "<html>" is not valid JSON',
  'password authentication failed for user "app"',
  '{"input_tokens": 1200, "max_tokens": 4096}',
  "required: ['apiKey', 'region']",
  '    at refresh (/srv/hub/dist/token.js:12:5)',
  '  File "/usr/lib/python3.12/site-packages/hub/auth.py", line 3, in get_token',
  `request ${uuid()} failed`,
  `HEAD is at ${hex(40)}`,
  `integrity sha512-${base64(86)}==`,
  'ERR_PACKAGE_PATH_NOT_EXPORTED npm_config_registry hf_hub_download',
  'Error: listen EADDRINUSE: address already in use :::8080',
  'Token usage: 1234',
  'tokens: 1532',
  'Loading credentials: done',
  'auth: enabled',
  'No API key: set HUB_API_KEY',
  'Error: invalid_token: The access token expired',
  'WWW-Authenticate: Bearer realm="hub", error="invalid_token"',
  "TypeError: Cannot read properties of undefined (reading 'token')",
  'Downloading pydantic_core-2.27.2-cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64.whl (2.0 MB)',
  '<hub.Client object at 0x7f3a9c2b1d90>',
  'pod/hub-7d9f8b6c5d-x2k4q restarted',
  'duplicate key value violates unique constraint "users_pkey"',
  'hub.auth - INFO - token refreshed in 120ms',
  '[auth] Using OAuth2 with PKCE S256',
  'Invalid API key: please check your settings',
  'Failed to load credentials: ENOENT: no such file or directory',
  'Failed to refresh token: connect ECONNREFUSED 127.0.0.1:443',
  'INFO:hub.auth:Starting server',
  '    token = os.environ["HUB_TOKEN"]',
  'Refreshing token - attempt 2',
  'auth: {\n  type: "oauth"\n}',
];

describe('on a command line', () => {
  test.each(filled(IN_ARGUMENTS))('the secret in $shape is masked, and so is its echo', ({ shape, secret }) => {
    const args = shape.map((word) => fill(word, secret));
    expectNoPartOf(secret, bare.args(args).join(' '));
    expectNoPartOf(secret, createMasker(secretsInArguments(args)).text(`refused ${secret}`));
  });

  test.each(ORDINARY_ARGUMENTS)('%s stays readable', (word) => {
    expect(bare.args(['--with', word])).toEqual(['--with', word]);
    expect(secretsInArguments(['--with', word])).toEqual([]);
  });

  test.each([
    ['mixed', 20],
    ['letters', 24],
    ['lower', 32],
    ['lowerDigits', 24],
    ['upperDigits', 20],
    ['hex', 16],
    ['base64', 40],
    ['base64url', 32],
    ['password', 24],
  ])('of 1,000 random %s values of %i characters, at least 990 are masked whole', (kind, length) => {
    const values = Array.from({ length: 1000 }, madeUp(7)[kind].bind(null, length));
    const missed = values.filter((value) => /[a-z\d]{5}/i.test(bare.args([value])[0]));
    expect(missed.length, missed.slice(0, 8).join(' ')).toBeLessThanOrEqual(10);
  });
});

describe('in stderr and logs', () => {
  test.each(filled(IN_TEXT))('the secret in $shape is masked', ({ shape, secret }) => {
    const masked = bare.text(fill(shape, secret));
    expectNoPartOf(secret, masked);
    // The monitor masks once more what a wrapper has masked.
    expect(bare.text(masked)).toBe(masked);
  });

  test.each(ORDINARY_TEXT)('%s stays readable', (line) => expect(bare.text(line)).toBe(line));

  test('what follows a secret stays readable', () => {
    expect(bare.text('{"token":"abc","port":80} token=abc&port=80 (token: abc), then 401')).toBe(
      '{"token":•••,"port":80} token=•••&port=80 (token: •••), then 401',
    );
  });

  test("a known value that is also a secret's name does not disguise that secret", () => {
    expect(createMasker(['password']).text(`password=${WEAK}`)).toBe('•••=•••');
  });

  test('a private key is masked a line at a time, behind a prefix too', () => {
    const lines = [keyMarker('BEGIN'), 'Proc-Type: 4,ENCRYPTED', base64(64), 'Ab==', keyMarker('END'), 'ready'];
    expect(lines.map((line) => `[hub] ${line}`).map(createBlockMasker())).toEqual(
      [lines[0], lines[1], MASK, MASK, lines[4], 'ready'].map((line) => `[hub] ${line}`),
    );
  });

  test('a key that is cut short does not hide the error after it', () => {
    const lines = [keyMarker('BEGIN'), base64(64), 'Error: bad key', 'exiting'];
    expect(lines.map(createBlockMasker())).toEqual([lines[0], MASK, 'Error: bad key', 'exiting']);
  });
});
