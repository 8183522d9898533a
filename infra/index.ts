export type { MetricName } from '../lib/job/deployment-contract';
export { BatchJob, BatchJobError } from './batch-job';
export type { BatchJobProps } from './props';
