// A pose of a template. Each stage of the search keeps the same number for every template, and zeros where it has none.

struct Hypothesis {
  // Takes the template into the image's frame.
  pose: mat4x4f,
  score: f32,
}

// The results of the previous stage.
var<storage> starts: array<Hypothesis>;
var<uniform> fanIn: u32;

// The best of the `index`th run of `fanIn` starts.
fn findBestStart(index: u32) -> Hypothesis {
  var best = index * fanIn;
  for (var i = best + 1u; i < (index + 1u) * fanIn; i++) { best = select(best, i, starts[i].score > starts[best].score); }
  return starts[best];
}
