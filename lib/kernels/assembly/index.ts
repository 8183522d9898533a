export { RESULTS } from './cell';
export { compareBytes } from './compare';
export * from './join';
export * from './keys';
export * from './text';
export * from './vectors';

export const HEAP_START: usize = __heap_base;
