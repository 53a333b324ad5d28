import package::features::pfhrgb::bundle::{Member, PLANES_WORDS};
import package::geometry::batch::isNormal;
import package::gpu::slice::getGroupIndex;

var<storage> members: array<Member>;
// `Planes` as words, since writing one component of a vector may rewrite the others.
var<storage, read_write> planes: array<array<u32, PLANES_WORDS>>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let chunk = getGroupIndex(group);
  var plane = 0u;
  for (var i = 0u; i < 32u; i++) {
    let member = members[32u * chunk + i];
    let bits = member.color | (u32(isNormal(member.normal)) << 24u);
    // The first member ends up in the highest bit, as in count_pairs.
    plane = (plane << 1u) | ((bits >> lane) & 1u);
  }
  if (lane <= 24u) { planes[chunk][lane] = plane; }
}
