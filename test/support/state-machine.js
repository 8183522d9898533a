// The synthesised state machine, run by aws-local-stepfunctions. It lacks S3 item readers, so the items are passed in.
import { StateMachine } from 'aws-local-stepfunctions';
import { propertiesOf } from './synthesis.js';

// Node 20 lacks it.
Promise.withResolvers ??= () => {
  const resolvers = {};
  resolvers.promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
  return resolvers;
};

/** With a well-formed ARN in place of each reference to the function. */
export function definitionOf(job) {
  const text = propertiesOf(job.stateMachine).DefinitionString;
  return JSON.parse(text.replace(/<[^>]+>\.Arn/g, 'arn:aws:lambda:us-east-1:123456789012:function:shards'));
}

/** `invoke` stands for the function, and `readItems` gives the list that is stored under a key. Nothing waits. */
export function runDefinition(definition, input, { invoke, readItems }) {
  const edited = JSON.parse(JSON.stringify(definition), (_, value) => {
    if (!value?.ItemReader) return value;
    const { ItemReader, ...map } = value;
    return { ...map, ItemsPath: `${ItemReader.Parameters['Key.$']}List` };
  });
  const coordinate = async (event) => {
    const turn = await invoke(event);
    return turn.items ? { ...turn, itemsList: await readItems(turn.items) } : turn;
  };
  const handlers = { Coordinate: coordinate, 'Run task': invoke, 'Give up': invoke };
  const retryIntervalOverrides = Object.fromEntries(Object.keys(handlers).map((name) => [name, 0]));
  const overrides = { taskResourceLocalHandlers: handlers, retryIntervalOverrides, waitTimeOverrides: { Wait: 0 } };
  return new StateMachine(edited).run(input, { overrides }).result;
}
