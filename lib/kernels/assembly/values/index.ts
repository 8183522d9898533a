export { readBooleans } from './read-booleans';
export { readDates } from './read-dates';
export { readIsoDates } from './read-iso-dates';
export { readNumbers } from './read-numbers';
export { writeDates, writeIsoDates } from './write-dates';
export { writeNumbers } from './write-numbers';
