import { AwsSolutionsChecks } from 'cdk-nag';
import { expect, test } from 'vitest';
import { stackWithEveryProp } from '../support/every-prop.js';

const SUPPRESSIONS = [
  {
    rule: /^AwsSolutions-L1$/,
    resource: /\/(Worker|Reaper|Shards|CatenaBucketChecker)\/Default\//,
    reason: 'CDK lists a later runtime than Node 24, which is the one that the handlers are tested on.',
  },
  {
    rule: /^AwsSolutions-S1$/,
    resource: /\/(Bucket|Work)\/Resource$/,
    reason: "Access logs need a log bucket, which is the account's choice; bucketProps takes one.",
  },
  {
    rule: /^AwsSolutions-IAM5\[Resource::.+\/\*\]$/,
    resource: /\/(Worker|Reaper|Shards)\/Role\//,
    reason: 'Keys are not known before they arrive, so each grant is a prefix of the job with a wildcard after it.',
  },
  {
    rule: /^AwsSolutions-IAM5\[Resource::\*\]$/,
    resource: /\/Tuned\/(Worker|Reaper|Shards)\/Role\//,
    reason: 'To join a VPC, Lambda requires its network interface actions on every resource.',
  },
  {
    rule: /^AwsSolutions-IAM5\[Resource::.+[/:]\*\]$/,
    resource: /\/FanOut\//,
    reason:
      "The state machine reads the work bucket's lists, invokes its function's versions and watches its children.",
  },
  {
    rule: /^AwsSolutions-IAM5\[Resource::.+:execution:.+:\*\]$/,
    resource: /\/Worker\/Role\//,
    reason: 'The worker asks whether an execution of its own state machine has stopped, and each has a new name.',
  },
  {
    rule: /^AwsSolutions-IAM5\[Resource::\*\]$/,
    resource: /\/CatenaBucketChecker\/Role\//,
    reason: "Listing the account's buckets cannot be limited to a resource.",
  },
  {
    rule: /^AwsSolutions-SF[12]$/,
    resource: /\/FanOut\/Default\//,
    reason:
      'Executions keep their own history and each step logs; logging or tracing them needs grants on every resource.',
  },
  {
    rule: /^AwsSolutions-IAM4\[.*AWSLambdaBasicExecutionRole\]$/,
    resource: /\/BucketNotificationsHandler/,
    reason: "CDK's own function that turns on a bucket's events has this policy for its logs.",
  },
];

test("cdk-nag's AWS Solutions pack finds only what is suppressed with a reason, and each suppression is needed", () => {
  const { stack } = stackWithEveryProp();
  stack.node.root.synth();
  const { violations } = new AwsSolutionsChecks().validateScope(stack);
  const findings = violations.flatMap(({ ruleName, violatingResources }) =>
    violatingResources.map(({ constructPath }) => ({ ruleName, constructPath })),
  );
  const covers = ({ rule, resource }, { ruleName, constructPath }) =>
    rule.test(ruleName) && resource.test(constructPath);

  expect(findings.filter((finding) => !SUPPRESSIONS.some((suppression) => covers(suppression, finding)))).toEqual([]);
  expect(SUPPRESSIONS.filter((suppression) => !findings.some((finding) => covers(suppression, finding)))).toEqual([]);
});
