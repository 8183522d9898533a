// Where a round's lists and results live. As with staged parts, no name has an extension.
const roundFolder = (folder: string, round: number) => `${folder}/rounds/${round}`;

/** A JSON array of the tasks' numbers, for the Map state to read. */
export const itemsPath = (folder: string, round: number): string => `${roundFolder(folder, round)}/items`;

/** All the results, once the coordinator has seen that none is missing. */
export const resultsPath = (folder: string, round: number): string => `${roundFolder(folder, round)}/results`;

export const taskPrefix = (folder: string, round: number, task: number): string =>
  `${roundFolder(folder, round)}/${task}-`;

export const taskPath = (folder: string, round: number, task: number): string =>
  `${taskPrefix(folder, round, task)}task`;

export const resultPath = (folder: string, round: number, task: number): string =>
  `${taskPrefix(folder, round, task)}result`;
