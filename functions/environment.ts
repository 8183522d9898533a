import type { DeploymentEnvironment } from '../lib/job/deployment-contract';

export const environment = process.env as DeploymentEnvironment & { readonly LAMBDA_TASK_ROOT: string };

/** For every client but S3's. By default the SDK waits for ever on a silent connection. */
export const SHORT_REQUESTS = { requestHandler: { connectionTimeout: 2000, socketTimeout: 5000 } };
