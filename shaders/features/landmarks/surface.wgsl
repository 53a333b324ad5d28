// A frame's depth, normals and colours in a small image of an ideal pinhole camera. Poses are refined and verified on it.

const SURFACE_COLUMNS = 160u;
const SURFACE_ROWS = 120u;
const SURFACE_CELLS = 19200u;

struct Surface {
  // The focal lengths and the principal point, in cells.
  lens: vec4f,
  cells: array<vec2u, SURFACE_CELLS>,
}

struct SurfacePoint {
  // z is 0 without depth.
  position: vec3f,
  normal: vec3f,
  // Log brightness, and red against green.
  color: vec2f,
}

fn encodeCell(depth: f32, normal: vec3f, color: vec2f) -> vec2u {
  return vec2u(pack2x16float(vec2f(min(depth, 1e4), color.x)), pack4x8snorm(vec4f(normal, color.y / 2.0)));
}

fn decodeCell(lens: vec4f, cell: vec2f, words: vec2u) -> SurfacePoint {
  let halves = unpack2x16float(words.x);
  let bytes = unpack4x8snorm(words.y);
  return SurfacePoint(halves.x * vec3f((cell - lens.zw) / lens.xy, 1.0), bytes.xyz, vec2f(halves.y, 2.0 * bytes.w));
}
