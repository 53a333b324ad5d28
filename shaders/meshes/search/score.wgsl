// The odds that a comparison shows the mesh at its true pose.

import package::meshes::search::comparison::{COLOR_NOISE, Comparison};

// Shading and highlights vary the chroma of a mesh of one hue by about this much. They do not recur in another light.
const SHADING_VARIANCE = 0.08;

// For poses that have had few iterations on few points.
fn computeRoughLogOdds(c: Comparison, colorWeight: f32) -> f32 {
  let fit = c.confirmed * (1.0 - 0.5 * c.squaredGap) / (1.0 - 0.7 * (c.hidden + c.missing + c.outside));
  let shape = log(fit + 0.001) + 4.0 * log(max(c.cosine, 0.5)) + 2.0 * log(0.1 + c.outline / (1.0 - 0.7 * c.rimHidden))
    - 4.0 * c.contradicted - 3.0 * c.sunken - c.embedded + log((c.area + 0.1) / (c.area + 60.0));
  let color = 1.5 * log(0.1 + c.likeness) + 0.4 * (c.chromaCorrelation + c.brightnessCorrelation) + c.printCorrelation - 0.2 * max(0.0, c.chromaRatio) - 0.2 * max(0.0, c.brightnessRatio) + 0.6;
  return 3.0 * (shape + colorWeight * color + 2.2);
}

// A logistic model, fitted to tell true poses both from other things and from other poses of the same thing. A mesh is
// named from 0.
fn computeLogOdds(c: Comparison, colorWeight: f32) -> f32 {
  let rimShare = 1.0 - 0.7 * c.rimHidden;
  let shape = 5.7
    + 0.5 * log(c.confirmed / (1.0 - 0.7 * (c.hidden + c.missing + c.outside)) + 0.01)
    - 28.5 * c.squaredGap
    + 1.8 * log(0.1 + c.outline / rimShare)
    - 6.0 * c.continued / rimShare
    - 6.0 * sqrt(c.contradicted + 0.002)
    - 4.0 * c.overhang
    - 7.0 * c.sunken
    - 12.0 * c.embedded * (1.0 - c.hidden)
    + log((c.area + 0.1) / (c.area + 150.0))
    - 6.9 * (c.missing + c.outside)
    - 2.0 * c.hidden
    - 11.7 * c.excess * (1.0 - c.depthEdge / rimShare)
    - 3.0 * c.flatness * (c.hidden + c.rimHidden)
    + 1.4 * c.resting
    - 1.3 * c.piercing;
  let color = -2.8
    + 5.2 * c.likeness
    - 3.0 * c.hueShift
    - 2.4 * abs(c.saturationShift)
    - 1.5 * c.brightnessShift * c.brightnessShift
    + 7.6 * c.chromaCorrelation * c.chromaVariance / (c.chromaVariance + SHADING_VARIANCE)
    + 6.0 * c.printCorrelation
    - 0.5 * max(0.0, -c.chromaRatio)
    - 0.8 * max(0.0, c.printRatio)
    - 1.6 * saturate(0.5 * log(c.printVariance / COLOR_NOISE))
    - 5.5 * c.discolored;
  return shape + colorWeight * color;
}

// Positive, so that zero can mark an empty hypothesis, and factors can lower it.
fn convertToScore(logOdds: f32) -> f32 {
  return exp(0.25 * clamp(logOdds, -100.0, 100.0));
}
