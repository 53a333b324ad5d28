// Reductions over a workgroup of 32 threads, in a fixed order. Every thread must call them.

const LANES = 32u;
const NONE = 0xffffffffu;
const MAX_COST = 3e38;

struct IndexedCost {
  cost: f32,
  index: u32,
}

var<workgroup> addends: array<vec4f, LANES>;
var<workgroup> laneCosts: array<IndexedCost, LANES>;

fn sumOverLanes(lane: u32, value: vec4f) -> vec4f {
  addends[lane] = value;
  workgroupBarrier();
  if (lane == 0u) {
    var total = value;
    for (var i = 1u; i < LANES; i++) { total += addends[i]; }
    addends[0] = total;
  }
  return workgroupUniformLoad(&addends[0]);
}

// Ties go to the lower index.
fn selectMinimum(a: IndexedCost, b: IndexedCost) -> IndexedCost {
  let isSecondSmaller = b.cost < a.cost || (b.cost == a.cost && b.index < a.index);
  return IndexedCost(select(a.cost, b.cost, isSecondSmaller), select(a.index, b.index, isSecondSmaller));
}

fn findMinimumOverLanes(lane: u32, value: IndexedCost) -> IndexedCost {
  laneCosts[lane] = value;
  workgroupBarrier();
  if (lane == 0u) {
    var best = value;
    for (var i = 1u; i < LANES; i++) { best = selectMinimum(best, laneCosts[i]); }
    laneCosts[0] = best;
  }
  return workgroupUniformLoad(&laneCosts[0]);
}
