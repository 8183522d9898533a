export type { MetricName } from '../functions/contract';
export { BatchJob, BatchJobError } from './batch-job';
export type { BatchJobProps } from './props';
