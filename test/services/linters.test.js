import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { stackWithEveryProp } from '../support/every-prop.js';
import { program } from '../support/programs.js';

function lint(name, ...args) {
  const { status, stdout, stderr } = spawnSync(program(name), args, { encoding: 'utf8' });
  return { status, output: (stdout + stderr).trim() };
}

test('cfn-lint finds nothing in a template that uses every prop', () => {
  const { stack } = stackWithEveryProp();
  const { templateFullPath } = stack.node.root.synth().getStackArtifact(stack.artifactId);
  // The package's own launcher does not start. W3005 is about a DependsOn that CDK writes and a Ref makes redundant.
  const cfnLint = ['-c', 'from cfnlint.runner import main; main()', '-i', 'W3005'];
  expect(lint('python', ...cfnLint, '-t', templateFullPath)).toEqual({ status: 0, output: '' });
});

test('actionlint finds nothing in the workflow', () => {
  expect(lint('actionlint', '.github/workflows/ci.yml')).toEqual({ status: 0, output: '' });
});
