export { createRandom } from '../../src/data/random';
