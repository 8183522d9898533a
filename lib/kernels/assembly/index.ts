export { clearSet, rehashSet } from './byte-set';
export { RESULTS } from './cell';
export { compareBytes } from './compare';
export * from './csv';
export * from './group-ranks';
export * from './join';
export * from './join-groups';
export * from './keys';
export * from './marks';
export * from './merge-runs';
export * from './origins';
export * from './radix-sort';
export { copyRecords, countRecords, packRecords, unpackRecords } from './records';
export * from './sums';
export * from './text';
export * from './vectors';

export const HEAP_START: usize = __heap_base;
