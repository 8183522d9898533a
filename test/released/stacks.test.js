import { expect, test } from 'vitest';
import { stackWithEveryProp } from '../support/every-prop.js';
import { only, readFixture } from './fixture-files.js';
import { TODAY } from './site.js';
import { resourcesOf, resourcesOfExamples } from './stateful-resources.js';

const released = readFixture('resources');

/** A stack may gain resources. */
const expectKept = (today, before) => expect(only(today ?? {}, (id) => id in before)).toEqual(before);

test('an upgrade replaces no bucket or queue of a BatchJob, with default props or with every prop', () => {
  expectKept(resourcesOf(stackWithEveryProp().stack), released.everyProp);
});

test("an upgrade replaces no bucket or queue of the examples' stacks", () => {
  const today = resourcesOfExamples(TODAY);
  for (const [stack, before] of Object.entries(released.examples)) expectKept(today[stack], before);
});
