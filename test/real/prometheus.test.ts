import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { CLI, ROOT, scratch } from '../support/scratch.js';
import { direct, freePort, register, wrapped } from '../support/set-up.js';

const RULES = join(ROOT, 'prometheus/alerts.yml');

function promtool(args, input) {
  const { status, stdout, stderr } = spawnSync('promtool', args, { input, encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
}

async function machine() {
  const box = scratch();
  const user = { hub: direct('hub'), docs: wrapped('docs') };
  register(box, { user });
  const agent = startAgent(box);
  const pid = await agent.connect('hub', user.hub);
  await agent.connect('docs', user.docs);
  await agent.call('docs');
  const address = `127.0.0.1:${await freePort()}`;
  box.start(process.execPath, [CLI, 'watch', '--metrics', address], { stdio: 'ignore' });
  return { address, pid };
}

test('of three watched machines, the one whose server dies fires the alert', async () => {
  const fleet = [await machine(), await machine(), await machine()];
  const box = scratch();
  const address = `127.0.0.1:${await freePort()}`;
  const config = box.write('prometheus.yml', {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [RULES],
    scrape_configs: [{ job_name: 'mcptether', static_configs: [{ targets: fleet.map((one) => one.address) }] }],
  });
  box.start(
    'prometheus',
    [`--config.file=${config}`, `--storage.tsdb.path=${box.path('data')}`, `--web.listen-address=${address}`],
    { stdio: 'ignore' },
  );
  const query = async (expression) =>
    (await (await fetch(`http://${address}/api/v1/query?query=${encodeURIComponent(expression)}`)).json()).data.result;
  const firing = async () =>
    (await query('ALERTS{alertstate="firing"}')).map(
      ({ metric }) => `${metric.alertname} ${metric.instance} ${metric.server}`,
    );
  const patiently = { timeout: 90_000, interval: 250 };

  await expect.poll(() => query('mcptether_instances_up == 1'), patiently).toHaveLength(6);
  expect(await firing()).toEqual([]);
  process.kill(fleet[1].pid, 'SIGKILL');
  await expect.poll(firing, patiently).toEqual([`McpServerDisconnected ${fleet[1].address} hub`]);

  const metrics = await (await fetch(`http://${fleet[1].address}/metrics`)).text();
  expect(metrics).toContain('# TYPE mcptether_call_duration_seconds histogram');
  promtool(['check', 'metrics'], metrics);
});

test('promtool accepts the rules, and each fires on its own series', () => {
  promtool(['check', 'rules', RULES]);
  const connections = (instance, broken, mending) => ({
    [`mcptether_connections{state="broken",instance="${instance}"}`]: `${broken}x10`,
    [`mcptether_connections_mending{instance="${instance}"}`]: `${mending}x10`,
  });
  const series = {
    'mcptether_findings{rule="disconnected",severity="error",instance="a"}': '1x10',
    'mcptether_findings{rule="disconnected",severity="warning",instance="headless"}': '1x10',
    'mcptether_findings{rule="crash-loop",severity="error",instance="b"}': '1x10',
    // `a` and `b` have one alert each, not two.
    ...connections('a', 1, 0),
    ...connections('b', 1, 0),
    ...connections('headless', 1, 0),
    ...connections('rejected', 2, 0),
    ...connections('mending', 1, 1),
    ...connections('fine', 0, 0),
    'mcptether_connections{state="unverified",instance="fine"}': '1x10',
    'mcptether_monitor_failing{instance="blind"}': '1x10',
    'mcptether_monitor_failing{instance="fine"}': '0x10',
    'mcptether_tools_stripped{instance="c"}': '17x10',
    'mcptether_tools_stripped{instance="fine"}': '0x10',
    'up{job="mcptether",instance="d"}': '0x10',
    'mcptether_last_look_timestamp_seconds{instance="e"}': '0x10',
    'mcptether_last_look_timestamp_seconds{instance="fine"}': '0+60x10',
  };
  const fired = {
    a: 'McpServerDisconnected',
    b: 'McpServerCrashLoop',
    headless: 'McpConnectionBroken',
    rejected: 'McpConnectionBroken',
    mending: 'McpConnectionNotMended',
    blind: 'McptetherFailing',
    c: 'McpToolsStripped',
    d: 'McptetherDown',
    e: 'McptetherDown',
  };
  const unit = {
    interval: '1m',
    input_series: Object.entries(series).map(([name, values]) => ({ series: name, values })),
    promql_expr_test: [
      {
        expr: 'count by (alertname, instance) (ALERTS{alertstate="firing"})',
        eval_time: '8m',
        exp_samples: Object.entries(fired).map(([instance, name]) => ({
          labels: `{alertname="${name}",instance="${instance}"}`,
          value: 1,
        })),
      },
    ],
  };
  promtool(['test', 'rules', scratch().write('unit.yml', { rule_files: [RULES], tests: [unit] })]);
});
