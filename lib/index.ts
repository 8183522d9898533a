// The library: what `import … from 'catena'` gives.
export { runJob, streamJob } from './run/library/jobs';
export * from './run/library/types';
