// Runs a workflow's jobs in order, as far as the scoring workflow uses Actions: node run.js WORKFLOW CHECKOUT
//
// The caller sets the GITHUB_* variables, and JOB_TOKEN. With SHELL_OUTPUTS, a JSON object of outputs by step id,
// shell steps are not run and give those outputs instead.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';

/** @typedef {Record<string, string>} Strings */
/** @typedef {{ name: string, id?: string, if?: string, env?: Strings, run?: string, uses?: string, with?: Strings }} Step */
/** @typedef {{ if?: string, env?: Strings, outputs?: Strings, steps: Step[] }} Job */

const [file, checkout] = process.argv.slice(2);
const { JOB_TOKEN = '', SHELL_OUTPUTS, ...machine } = process.env;
/** @type {{ env: Strings, jobs: Record<string, Job> }} */
const workflow = parse(readFileSync(file, 'utf8'));
const event = JSON.parse(readFileSync(machine.GITHUB_EVENT_PATH ?? '', 'utf8'));
const contexts = { github: { event, token: JOB_TOKEN, run_id: machine.GITHUB_RUN_ID }, needs: {}, steps: {} };

/** Paths, `||`, `== ''` and `always()`. What is absent is empty. @param {string} expression @returns {string} */
function evaluate(expression) {
  if (expression === 'always()') return 'true';
  if (expression.includes('||')) return expression.split('||').map((part) => evaluate(part.trim())).find(Boolean) ?? '';
  if (expression.endsWith(" == ''")) return evaluate(expression.slice(0, -6)) ? '' : 'true';
  if (!/^[\w.]+$/.test(expression)) throw new Error(`this runner cannot evaluate ${expression}`);
  return String(expression.split('.').reduce((/** @type {any} */ value, key) => value?.[key], contexts) ?? '');
}

/** @param {Strings} [table] */
function expand(table = {}) {
  const fill = (/** @type {string} */ text) => text.replace(/\$\{\{ (.*?) \}\}/g, (_, inner) => evaluate(inner));
  return Object.fromEntries(Object.entries(table).map(([name, value]) => [name, fill(String(value))]));
}

/** @param {Step} step @param {Strings} env @returns {{ ok: boolean, outputs: Strings }} */
function perform(step, env) {
  if (step.uses?.startsWith('actions/checkout@')) {
    cpSync(checkout, env.GITHUB_WORKSPACE, { recursive: true, verbatimSymlinks: true });
    return { ok: true, outputs: {} };
  }
  if (step.run && SHELL_OUTPUTS) return { ok: true, outputs: JSON.parse(SHELL_OUTPUTS)[step.id ?? ''] ?? {} };
  const GITHUB_OUTPUT = join(env.RUNNER_TEMP, 'output');
  writeFileSync(GITHUB_OUTPUT, '');
  const inputs = step.run ? {} : { INPUT_SCRIPT: step.with?.script, 'INPUT_GITHUB-TOKEN': JOB_TOKEN };
  const [program, ...args] = step.run
    ? ['bash', '--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run]
    : [process.execPath, fileURLToPath(new URL('script.js', import.meta.url))];
  const all = { ...machine, ...env, ...inputs, GITHUB_OUTPUT };
  const { status } = spawnSync(program, args, { cwd: env.GITHUB_WORKSPACE, env: all, stdio: 'inherit' });
  const written = readFileSync(GITHUB_OUTPUT, 'utf8').matchAll(/^(\w+)(?:=(.*)|<<(.+)\n([^]*?)\n\3)$/gm);
  return { ok: status === 0, outputs: Object.fromEntries([...written].map((it) => [it[1], it[2] ?? it[4]])) };
}

/** @param {string | undefined} condition @param {boolean} ok */
const runs = (condition, ok) => (ok || condition === 'always()') && Boolean(evaluate(condition ?? 'always()'));

let succeeded = true;
for (const [name, job] of Object.entries(workflow.jobs)) {
  if (!runs(job.if, succeeded)) continue;
  const temp = mkdtempSync(join(tmpdir(), 'runner-'));
  const folders = { RUNNER_TEMP: temp, TMPDIR: temp, GITHUB_WORKSPACE: join(temp, 'workspace') };
  mkdirSync(folders.GITHUB_WORKSPACE);
  let ok = true;
  contexts.steps = {};
  for (const step of job.steps) {
    if (!runs(step.if, ok)) continue;
    console.log(`Step: ${step.name}`);
    const done = perform(step, { ...expand(workflow.env), ...expand(job.env), ...expand(step.env), ...folders });
    ok &&= done.ok;
    Object.assign(contexts.steps, { [step.id ?? '']: done });
  }
  Object.assign(contexts.needs, { [name]: { outputs: expand(job.outputs) } });
  succeeded &&= ok;
  rmSync(temp, { recursive: true });
}
process.exitCode = succeeded ? 0 : 1;
