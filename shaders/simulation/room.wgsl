// Casts one ray for each pixel into a room that is built of boxes, under one lamp.

import package::geometry::images::frameCount;
import package::simulation::noise::{computeValueNoise, hashCell};
import package::simulation::sensor::{getPixel, getPixelRay, getProjectorPosition, MISS, RayResult, viewpoints, writePixel};

const PLAIN = 0u;
const PLANKS = 1u;
const TILES = 2u;
const STRIPES = 3u;
const BOOKS = 4u;
const PAINTING = 5u;
const RUG = 6u;
const DRAWERS = 7u;
const WINDOW = 8u;
const LAMP = vec3f(0.0, 2.3, 0.3);

struct Box {
  low: vec3f,
  texture: u32,
  high: vec3f,
  base: vec3f,
  accent: vec3f,
}

struct Scene { firstBox: u32, endBox: u32, brightness: f32 }

struct Hit { distance: f32, box: u32, normal: vec3f }

var<storage> boxes: array<Box>;
var<storage> scenes: array<Scene>;

fn traceRay(scene: Scene, origin: vec3f, direction: vec3f) -> Hit {
  let inverse = 1.0 / select(direction, vec3f(1e-7), abs(direction) < vec3f(1e-7));
  var distance = MISS;
  var nearest = 0u;
  var entries = vec3f();
  for (var i = scene.firstBox; i < scene.endBox; i++) {
    let a = (boxes[i].low - origin) * inverse;
    let b = (boxes[i].high - origin) * inverse;
    let near = min(a, b);
    let far = max(a, b);
    let entry = max(near.x, max(near.y, near.z));
    let hits = (entry > 0.0) & (entry < distance) & (entry <= min(far.x, min(far.y, far.z)));
    distance = select(distance, entry, hits);
    nearest = select(nearest, i, hits);
    entries = select(entries, near, hits);
  }
  return Hit(distance, nearest, -sign(direction) * vec3f(entries == vec3f(distance)));
}

fn isVisible(scene: Scene, point: vec3f, source: vec3f) -> bool {
  return traceRay(scene, point, normalize(source - point)).distance > distance(point, source);
}

// 1 on lines of the given thickness, at integer values of `x`.
fn drawSeam(x: f32, thickness: f32) -> f32 {
  return 1.0 - smoothstep(0.3 * thickness, thickness, abs(fract(x + 0.5) - 0.5));
}

// `p` is in metres from the middle of a face that is `size` large.
fn computeAlbedo(box: Box, p: vec2f, size: vec2f) -> vec3f {
  let seed = i32(1000.0 * (box.low.x + box.high.z));
  let margin = min(0.5 * size.x - abs(p.x), 0.5 * size.y - abs(p.y));
  switch box.texture {
    case PLANKS: {
      let row = floor(p.y / 0.16);
      let along = p.x / 1.1 + 0.37 * row;
      let tone = 0.6 * hashCell(vec3i(i32(floor(along)), i32(row), seed)) + 0.4 * computeValueNoise(p * vec2f(3.0, 40.0), seed);
      return mix(box.base, box.accent, tone) * (1.0 - 0.5 * max(drawSeam(p.y / 0.16, 0.07), drawSeam(along, 0.01)));
    }
    case TILES: {
      let cell = floor(p / 0.3);
      return mix(box.base, box.accent, abs(cell.x + cell.y) % 2.0) * (1.0 - 0.3 * max(drawSeam(p.x / 0.3, 0.04), drawSeam(p.y / 0.3, 0.04)));
    }
    case STRIPES: { return mix(box.base, box.accent, smoothstep(-0.2, 0.2, sin(p.x * 24.0))); }
    case BOOKS: {
      let cell = vec3i(vec2i(floor(p / vec2f(0.075, 0.36))), seed);
      let cover = mix(vec3f(hashCell(cell + 7), 0.6 * hashCell(cell + 13), hashCell(cell + 19)), vec3f(0.6), 0.3) * (0.1 + hashCell(cell)) * 0.6 * box.accent;
      let up = fract(p.y / 0.36);
      return select(select(0.12 * box.base, cover, up < 0.62 + 0.33 * hashCell(cell + 3)), box.base, up < 0.12 || margin < 0.05);
    }
    case PAINTING: {
      let blots = smoothstep(vec2f(0.5), vec2f(0.56), vec2f(computeValueNoise(p * 6.0, seed), computeValueNoise(p * 9.0, seed + 1)));
      return select(mix(mix(vec3f(0.85, 0.8, 0.7), box.base, blots.x), box.accent, blots.y), vec3f(0.03), margin < 0.04);
    }
    case RUG: {
      let diamond = dot(abs(fract(p / 0.45) - 0.5), vec2f(1.0));
      return mix(box.base, box.accent, select(drawSeam(2.0 * diamond + 0.5, 0.22), drawSeam(margin / 0.16 + 0.5, 0.25), margin < 0.16));
    }
    case DRAWERS: {
      let cell = (p / size + 0.5) * max(vec2f(1.0), round(size / vec2f(0.55, 0.3)));
      let handle = all(abs(fract(cell) - 0.5) < vec2f(0.14, 0.07));
      return select(box.base * (1.0 - 0.65 * max(drawSeam(cell.x, 0.03), drawSeam(cell.y, 0.05))), box.accent, handle);
    }
    case WINDOW: {
      let outside = mix(box.accent, 2.0 * box.base, smoothstep(-0.03, 0.03, p.y + 0.55 - 0.8 * computeValueNoise(p * 4.0, seed)));
      return select(outside, vec3f(0.9), margin < 0.06 || any(abs(p) < vec2f(0.025)));
    }
    default: { return box.base * (0.95 + 0.1 * computeValueNoise(p * 5.0, seed)); }
  }
}

fn projectOnFace(v: vec3f, normal: vec3f) -> vec2f {
  return select(select(v.xy, v.zy, normal.x != 0.0), v.xz, normal.y != 0.0);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pixel = getPixel(thread);
  if (pixel.z >= frameCount) { return; }
  let viewpoint = viewpoints[pixel.z];
  let scene = scenes[pixel.z];
  let view = getPixelRay(pixel);
  let direction = viewpoint.rotation * view;
  let hit = traceRay(scene, viewpoint.position, direction);
  let box = boxes[hit.box];
  let p = viewpoint.position + hit.distance * direction + 0.001 * hit.normal;

  let albedo = computeAlbedo(box, projectOnFace(p - 0.5 * (box.low + box.high), hit.normal), projectOnFace(box.high - box.low, hit.normal));
  let toLamp = LAMP - p;
  let direct = max(0.0, dot(hit.normal, normalize(toLamp))) * f32(isVisible(scene, p, LAMP)) * 7.0 / (6.0 + dot(toLamp, toLamp));
  let ambient = 0.42 + dot(hit.normal, vec3f(0.05, 0.04, 0.09));
  let light = scene.brightness * albedo * (ambient + direct);
  writePixel(pixel, RayResult(light, hit.distance * view.z, -dot(hit.normal, direction), !isVisible(scene, p, getProjectorPosition(viewpoint)), true));
}
