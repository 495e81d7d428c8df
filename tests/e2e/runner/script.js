// Runs a step's script as actions/github-script does, on the same libraries.
import { createRequire } from 'node:module';
import * as core from '@actions/core';
import { context, getOctokit } from '@actions/github';

const AsyncFunction = Object.getPrototypeOf(async () => {}).constructor;
const script = new AsyncFunction('github', 'context', 'core', 'require', core.getInput('script'));
await script(getOctokit(core.getInput('github-token')), context, core, createRequire(import.meta.url));
