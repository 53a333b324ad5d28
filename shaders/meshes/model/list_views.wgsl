// Each thread lists the points and the rim of one view, from its depth map.

import package::meshes::model::batch::{enterModel, modelIndex};
import package::meshes::model::depth_maps::{getCellSide, getMapStart, MAP_CELLS, MAP_SIDE};
import package::meshes::model::{computeMeshAppearance, createNormalAxes, DETAIL_CELLS, DETAIL_REACH, getViewDirection, models, packPoint, RIM_POINTS, SurfacePoint, unpackPoint, VIEW_COUNT, VIEW_POINTS};

// Any run of steps of this length is spread evenly over a map, and 4,096 of them reach each cell once.
const CELL_STRIDE = 1563u;
// In cells. The sample that a cell keeps lies this far inside the silhouette, on average.
const RIM_SHIFT = 0.4;

var<storage> depthMaps: array<u32>;

fn readCell(index: u32, offset: vec2i) -> u32 {
  return depthMaps[u32(i32(index) + offset.y * i32(MAP_SIDE) + offset.x)];
}

fn getCellPoint(key: u32) -> SurfacePoint {
  return unpackPoint(models[modelIndex].samples[key & 0xffffu], models[modelIndex].radius);
}

// Within two cells: the sum of the offsets to the empty ones, and the greatest height along `direction`.
fn surveyRim(index: u32, direction: vec3f) -> vec3f {
  var total = vec2f();
  var highest = 0u;
  for (var y = -2; y <= 2; y++) {
    for (var x = -2; x <= 2; x++) {
      let key = readCell(index, vec2i(x, y));
      total += f32(key == 0u) * vec2f(vec2i(x, y));
      highest = max(highest, key);
    }
  }
  return vec3f(total, dot(getCellPoint(highest).position, direction));
}

fn computeDetail(index: u32, point: SurfacePoint) -> vec3f {
  var total = vec3f();
  var offset = vec2i(i32(DETAIL_CELLS), 0);
  for (var side = 0u; side < 4u; side++) {
    let key = readCell(index, offset);
    let other = getCellPoint(key);
    let isNear = key != 0u && distance(other.position, point.position) < DETAIL_REACH * getCellSide();
    total += f32(isNear) * (computeMeshAppearance(point.color) - computeMeshAppearance(other.color));
    offset = vec2i(-offset.y, offset.x);
  }
  return 0.125 * total;
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let view = enterModel(group, thread);
  if (view >= VIEW_COUNT) { return; }
  let axes = createNormalAxes(getViewDirection(view));
  let radius = models[modelIndex].radius;
  var pointCount = 0u;
  var rimCount = 0u;
  for (var step = 0u; step < MAP_CELLS; step++) {
    let index = getMapStart(view) + step * CELL_STRIDE % MAP_CELLS;
    if (depthMaps[index] == 0u) { continue; }
    var point = getCellPoint(depthMaps[index]);
    if (dot(point.normal, axes[2]) < 0.0) { point.normal = -point.normal; }
    if (pointCount < VIEW_POINTS) {
      if (models[modelIndex].hasColor > 0.0) { point.detail = computeDetail(index, point); }
      models[modelIndex].views[view].points[pointCount] = packPoint(point, radius);
    }
    pointCount++;
    let neighbours = vec4u(depthMaps[index - 1u], depthMaps[index + 1u], depthMaps[index - MAP_SIDE], depthMaps[index + MAP_SIDE]);
    if (rimCount == RIM_POINTS || all(neighbours != vec4u())) { continue; }
    let survey = surveyRim(index, axes[2]);
    let outward = survey.xy;
    // A shorter sum is a hole between samples.
    if (length(outward) < 4.0) { continue; }
    let direction = axes * vec3f(normalize(outward), 0.0);
    point.position += RIM_SHIFT * getCellSide() * direction;
    point.color = pack4x8snorm(vec4f(direction, 0.0));
    point.detail = vec3f((survey.z - dot(point.position, axes[2])) / (2.0 * radius), 0.0, 0.0);
    models[modelIndex].views[view].rim[rimCount] = packPoint(point, radius);
    rimCount++;
  }
  models[modelIndex].views[view].pointCount = min(pointCount, VIEW_POINTS);
  models[modelIndex].views[view].rimCount = rimCount;
  models[modelIndex].views[view].area = f32(pointCount) * getCellSide() * getCellSide();
}
