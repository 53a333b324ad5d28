struct Segment {
  // The mean and the number of its points before they were averaged in voxels.
  centroid: vec3f,
  pointCount: u32,
  // 0 in the rows after the last segment.
  voxelCount: u32,
  // The voxel that represents it in the union-find forest.
  root: u32,
}
