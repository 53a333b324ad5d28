// One word of a frame's signature: the normalised sum of its rows' residuals, as 72 signed bytes.

struct Entry { a: vec4u, b: vec4u, c: vec4u, d: vec4u, e: vec2u, word: u32, isPresent: u32 }

const QUADS = 18u;
// A unit vector's values are scaled by this factor, since none comes near 1.
const GAIN = 2.0;
const VOCABULARY_COUNT = 2u;

// The number of words in all vocabularies. A dense signature has an entry for each.
var<uniform> wordCount: u32;
