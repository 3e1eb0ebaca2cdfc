// node:cluster, for a process that is always the primary and has no workers.

import { EventEmitter } from "../events/emitter.js";

export default Object.assign(new EventEmitter(), {
  isPrimary: true,
  isMaster: true,
  isWorker: false,
  workers: {},
  settings: {},
  SCHED_NONE: 1,
  SCHED_RR: 2,
  schedulingPolicy: 2,
});
