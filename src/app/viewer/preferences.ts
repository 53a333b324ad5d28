import { create } from 'zustand';

/** The point size runs over so many powers of two, each way. */
export const MAX_SIZE_EXPONENT = 2;
export const SIZE_STEP = 0.25;

interface Preferences {
  /** The base-2 logarithm of the factor on the default size. */
  sizeExponent: number;
  /** Null leaves it on for clouds without colour. */
  eyeDome: boolean | null;
  normals: boolean;
}

/** Shared by all views, so that they persist across a change of tab. */
export const usePreferences = create<Preferences>(() => ({ sizeExponent: 0, eyeDome: null, normals: false }));

export function resizePoints(exponent: number): void {
  usePreferences.setState({ sizeExponent: Math.max(-MAX_SIZE_EXPONENT, Math.min(MAX_SIZE_EXPONENT, exponent)) });
}
