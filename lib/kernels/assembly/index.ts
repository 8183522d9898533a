export { RESULTS } from './cell';
export { compareBytes } from './compare';
export * from './keys';
export * from './vectors';

export const HEAP_START: usize = __heap_base;
