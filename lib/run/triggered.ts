import type { Deployment, Outcome, Trigger } from './deployment';

/** Handles one delivery of a trigger, ending before `deadline`. Throws on a fault that calls for another delivery. */
export declare function runTriggered(deployment: Deployment, trigger: Trigger, deadline: Date): Promise<Outcome>;

/** For a trigger whose deliveries are used up: finishes its run if that was publishing, and otherwise fails it. */
export declare function reap(deployment: Deployment, trigger: Trigger, deadline: Date): Promise<Outcome>;
