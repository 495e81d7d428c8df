// Writes the template's scripts to files, so that tsc can check them against Octokit's types.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parse } from 'yaml';

const PRELUDE = `import * as core from '@actions/core';
import { context, getOctokit } from '@actions/github';
const github = getOctokit('');
`;

mkdirSync('extracted', { recursive: true });
for (const [name, job] of Object.entries(parse(readFileSync('../../../tools/ctf-score.yml', 'utf8')).jobs)) {
  for (const step of job.steps) {
    if (step.with?.script) writeFileSync(`extracted/${name}.js`, PRELUDE + step.with.script);
  }
}
