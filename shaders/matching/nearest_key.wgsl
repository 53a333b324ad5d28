// A similarity in the high bits and an inverted row index in the low ones, so that the largest key is the most similar
// row of the lowest index. 0 stands for no row.

const MAX_SEARCHED_ROWS = 4096u;
const MAX_SIMILARITY = 0xfffffu;

fn getNearestIndex(key: u32) -> u32 {
  return ~key % MAX_SEARCHED_ROWS;
}

fn getSimilarity(key: u32) -> u32 {
  return key / MAX_SEARCHED_ROWS;
}

fn encodeNearest(similarity: vec4u, index: u32) -> vec4u {
  return similarity * MAX_SEARCHED_ROWS + (MAX_SEARCHED_ROWS - 1u - index);
}
