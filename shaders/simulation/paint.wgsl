// The colour of each point of a model.

import package::gpu::angle::getPolarAngle;
import package::simulation::noise::computeValueNoise;
import package::simulation::shapes::{APPLE, BOTTLE, BOX, CAN, Model, MUG, PEAR};

const STRIPES = 0u;
const DOTS = 1u;
const RIBBON = 2u;
const ROUNDEL = 3u;
const STREAKS = 4u;

// 1 where `distance` is negative, with an edge about a pixel wide.
fn computeCoverage(distance: f32) -> f32 {
  return 1.0 - smoothstep(-0.0008, 0.0008, distance);
}

// Words too small to read, in a line centred on the origin.
fn drawLettering(p: vec2f, halfSize: vec2f) -> f32 {
  let box = abs(p) - halfSize;
  return computeCoverage(max(box.x, box.y)) * computeCoverage(0.004 * (computeValueNoise(vec2f(p.x * 260.0, 0.0), 7) - 0.72));
}

// `p` is in metres across and up from the middle of a side.
fn drawPattern(model: Model, p: vec2f) -> vec3f {
  let h = model.size.y;
  switch model.pattern {
    case STRIPES: {
      let band = computeCoverage(abs(fract(p.y / 0.022) - 0.5) * 0.022 - 0.0055);
      return mix(model.base, model.accent, band * computeCoverage(abs(p.y) - 0.033));
    }
    case DOTS: {
      let cell = p / 0.0215 + vec2f(0.5 * floor(p.y / 0.0215), 0.0);
      return mix(model.base, model.accent, computeCoverage(length(fract(cell) - 0.5) * 0.0215 - 0.006));
    }
    case RIBBON: {
      let wave = p.y + 0.14 * h - 0.009 * sin(p.x * 61.0);
      let ribbon = mix(model.base, model.accent, computeCoverage(abs(wave) - 0.006 - 0.003 * cos(p.x * 61.0)));
      let edged = mix(ribbon, model.trim, computeCoverage(abs(wave + 0.016) - 0.002));
      return mix(edged, model.accent, drawLettering(p - vec2f(0.0, 0.17 * h), vec2f(0.024, 0.006)));
    }
    case ROUNDEL: {
      let radius = min(0.62 * model.size.x, 0.22 * h);
      let disc = length(p + vec2f(0.0, 0.1 * h)) - radius;
      var color = mix(model.base, model.accent, computeCoverage(abs(p.y - 0.3 * h) - 0.095 * h));
      color = mix(color, model.trim, drawLettering(p - vec2f(0.0, 0.3 * h), vec2f(0.75 * model.size.x, 0.04 * h)));
      color = mix(color, model.trim, computeCoverage(disc));
      color = mix(color, model.accent, computeCoverage(disc + 0.005) * computeCoverage(0.0015 - abs(disc + 0.6 * radius)));
      return mix(color, model.accent, computeCoverage(p.y + 0.44 * h));
    }
    default: {
      let streaks = 0.55 * computeValueNoise(p * vec2f(170.0, 18.0), 1) + 0.75 * computeValueNoise(p * 26.0, 2) + 4.0 * p.y;
      let skin = mix(model.base, model.accent, smoothstep(0.55, 1.15, streaks));
      return mix(skin, model.trim, 0.45 * smoothstep(0.8, 0.95, computeValueNoise(p * 420.0, 3)));
    }
  }
}

fn computeAlbedo(model: Model, p: vec3f, normal: vec3f) -> vec3f {
  let r = model.size.x;
  let h = model.size.y;
  let radial = length(p.xz);
  var surface = vec2f(getPolarAngle(abs(p.z), p.x) * r, p.y - 0.5 * h);
  if (model.shape == BOX) { surface.x = select(p.x, p.z, abs(normal.x) > 0.7); }
  if (model.shape == BOTTLE) { surface.y += 0.14 * h; }

  if (model.shape == MUG && radial < r - 0.0015) { return model.trim * (0.45 + 0.55 * p.y / h); }
  if (model.shape == MUG && radial > r + 0.002) { return model.base; }
  if (model.shape == CAN && abs(p.y - 0.5 * h) > 0.5 * h - 0.008) { return vec3f(0.55, 0.57, 0.6); }
  if (model.shape == BOX && normal.y > 0.7) { return mix(model.accent, model.trim, drawLettering(p.xz, vec2f(0.6 * r, 0.005))); }
  if (model.shape == BOTTLE && p.y > 0.66 * h) { return select(model.base, model.accent, p.y > 0.85 * h); }
  if ((model.shape == APPLE || model.shape == PEAR) && radial < 0.003 && p.y > 0.8 * h) { return vec3f(0.1, 0.05, 0.02); }
  return drawPattern(model, surface);
}
