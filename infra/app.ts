// The app that cdk.json runs. Jobs in one folder share their relative paths, so each folder gets a stack with one bucket.
import { readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { App, CfnOutput, Stack } from 'aws-cdk-lib';
import { JobError } from '../lib/columns/errors';
import { parseJobFile } from '../lib/job/job-file';
import { outlineJob } from '../lib/job/outline';
import { decodeYaml } from '../lib/job/yaml/syntax';
import { BatchJob, BatchJobError } from './batch-job';
import { dataBucket } from './buckets';
import { findJobFiles } from './job-files';

const stackName = (folder: string): string =>
  `Catena-${basename(resolve(folder))}`.replace(/[^A-Za-z\d]+/g, '-').replace(/-$/, '');

/** A job with no trigger is not deployed. An invalid one is kept, so that `BatchJob` reports its problems. */
function shouldDeploy(jobFile: string): boolean {
  try {
    const file = parseJobFile(decodeYaml(readFileSync(jobFile)));
    if (file.root.entries.has('triggers')) return true;
    outlineJob(file);
  } catch (error) {
    if (!(error instanceof JobError)) throw error;
    // Missing parameters do not make it invalid, since they can be given on the command line.
    if (error.problems.some(({ path }) => path[0] !== 'params')) return true;
  }
  console.error(`${jobFile} has no triggers, so it is not deployed.`);
  return false;
}

/** Returns the problems of the jobs that cannot be deployed. */
function addStack(app: App, folder: string, jobFiles: readonly string[]): string[] {
  const name = stackName(folder);
  if (app.node.tryFindChild(name)) return [`${folder} and another folder would both be the stack ${name}; rename one.`];
  const stack = new Stack(app, name, { description: 'Catena jobs and their bucket' });
  const bucket = dataBucket(stack, 'Bucket');
  new CfnOutput(stack, 'BucketName', { value: bucket.bucketName });
  return jobFiles.flatMap((jobFile) => {
    try {
      const job = new BatchJob(stack, basename(jobFile), { jobFile, bucket });
      new CfnOutput(job, 'Queue', { value: job.queue.queueUrl });
      new CfnOutput(job, 'DeadLetters', { value: job.deadLetterQueue.queueUrl });
      return [];
    } catch (error) {
      if (!(error instanceof BatchJobError)) throw error;
      return [error.message];
    }
  });
}

function addStacks(app: App, top: string): string[] {
  if (!statSync(top, { throwIfNoEntry: false })?.isDirectory())
    return [`${top} is no folder; give one as -c jobs=DIR.`];
  const folders = [...findJobFiles(top)]
    .map(([folder, files]) => [folder, files.filter(shouldDeploy)] as const)
    .filter(([, files]) => files.length > 0);
  if (folders.length === 0) return [`No job in ${top}, or in a folder directly under it, has triggers.`];
  return folders.flatMap(([folder, files]) => addStack(app, folder, files));
}

const app = new App();
const problems = addStacks(app, app.node.tryGetContext('jobs') ?? 'examples');
if (problems.length > 0) {
  console.error(problems.join('\n'));
  process.exit(2);
}
app.synth();
