// A worker thread of the pool in decoder-pool.ts.
import workerpool from 'workerpool';
import { serializeError } from '../data/errors';
import { decodeColor, decodeDepth } from '../formats/images/decode';

const withTransfer = (decode: typeof decodeColor | typeof decodeDepth) => async (bytes: Uint8Array) => {
  try {
    const image = await decode(bytes);
    return new workerpool.Transfer({ image }, [image.data.buffer]);
  } catch (error) {
    // An error loses its class and its fields between threads.
    return { failure: serializeError(error) };
  }
};

workerpool.worker({ decodeColor: withTransfer(decodeColor), decodeDepth: withTransfer(decodeDepth) });
