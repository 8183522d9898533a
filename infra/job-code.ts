import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Stage } from 'aws-cdk-lib';
import { Code } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { PACKED_JOB_FILE, type PackedJob } from '../lib/job/deployment-contract';

/** The prebuilt handlers with the job beside them. Nothing is compiled at synthesis. */
export function jobCode(scope: Construct, job: PackedJob): Code {
  const folder = join(Stage.of(scope)?.outdir ?? 'cdk.out', 'catena', scope.node.addr);
  rmSync(folder, { recursive: true, force: true });
  cpSync(join(import.meta.dirname, 'functions'), folder, { recursive: true });
  writeFileSync(join(folder, PACKED_JOB_FILE), JSON.stringify(job));
  return Code.fromAsset(folder);
}
