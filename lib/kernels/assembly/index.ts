export { RESULTS } from './cell';
export * from './vectors';

export const HEAP_START: usize = __heap_base;
