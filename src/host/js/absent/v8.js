// What packages ask of node:v8 that has an answer in another engine.

export default {
  startupSnapshot: { isBuildingSnapshot: () => false },
  getHeapStatistics() {
    const { heapTotal = 0, heapUsed = 0, external = 0 } = process?.memoryUsage() ?? {};
    return { total_heap_size: heapTotal, used_heap_size: heapUsed, external_memory: external };
  },
};
