// A keypoint as a key of gpu/sort: by frame, then by descending response, size, octave and y, then by x.

import package::features::surf::keypoint::Keypoint;

// The 14 highest bits of a positive float select the bucket.
const BUCKETS_PER_FRAME = 16384u;
const LOW_BITS = 17u;

fn encodeKey(keypoint: Keypoint) -> vec4u {
  let weakness = 0x7fffffffu - bitcast<u32>(keypoint.response);
  return vec4u(
    1u + u32(keypoint.frame) * BUCKETS_PER_FRAME + (weakness >> LOW_BITS),
    (weakness << (32u - LOW_BITS)) | (0x7fffu - 4u * u32(keypoint.size) - u32(keypoint.octave)),
    ~bitcast<u32>(keypoint.centre.y),
    (bitcast<u32>(keypoint.centre.x) << 1u) | u32(keypoint.laplacian > 0.0),
  );
}

fn decodeKey(key: vec4u) -> Keypoint {
  let bucket = key.x - 1u;
  let weakness = ((bucket % BUCKETS_PER_FRAME) << LOW_BITS) | (key.y >> (32u - LOW_BITS));
  let scale = ~key.y & 0x7fffu;
  return Keypoint(
    bitcast<vec2f>(vec2u(key.w >> 1u, ~key.z)),
    f32(scale / 4u),
    bitcast<f32>(0x7fffffffu - weakness),
    select(-1.0, 1.0, (key.w & 1u) == 1u),
    f32(scale % 4u),
    f32(bucket / BUCKETS_PER_FRAME),
  );
}
