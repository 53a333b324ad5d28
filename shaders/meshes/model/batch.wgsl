// The models that are built in one dispatch. Each has the same number of workgroups.

import package::gpu::slice::getGroupIndex;

var<storage> modelIndices: array<u32>;
var<uniform> groupsPerModel: u32;

// The thread's model, and its index in the batch. Set by `enterModel`.
var<private> modelIndex: u32;
var<private> batchIndex: u32;

// Returns the thread's index among its model's, for workgroups of 64.
fn enterModel(group: vec3u, thread: vec3u) -> u32 {
  batchIndex = getGroupIndex(group) / groupsPerModel;
  modelIndex = modelIndices[batchIndex];
  return 64u * (getGroupIndex(group) % groupsPerModel) + thread.x;
}
