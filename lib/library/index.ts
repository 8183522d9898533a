// The library: what `import … from 'catena'` gives.
export { runJob, streamJob } from './jobs';
export * from './types';
