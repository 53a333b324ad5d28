// The tables that name and describe options, as data only. The page's build evaluates this module and keeps its values,
// so that the page's main thread loads no method's code.
import type { Domain } from '../data/view';
import type { Variant } from '../methods/method';
import {
  getDefaultMethod,
  getMethod,
  getVariant,
  listMethods,
  listPaperMethods,
  type MethodName,
} from '../methods/table';

export { DESCRIPTORS } from '../features/descriptors';
export { DISTANCES } from '../matching/distances';
export { PARAMETERS } from './evaluation/sweeps';

export interface VariantInfo extends Variant<MethodName> {
  domain: Domain;
  /** The variant that represents its method, in a list of methods. */
  representative: MethodName;
}

export const VARIANTS = Object.fromEntries(
  [...listMethods('objects'), ...listMethods('places')].map((name) => {
    const { domain, variants } = getMethod(name);
    const representative = (variants.find(({ isPreferred }) => isPreferred) ?? variants[0]).name;
    return [name, { ...getVariant(name), domain, representative }];
  }),
) as Record<MethodName, VariantInfo>;

export const DEFAULT_METHODS = { objects: getDefaultMethod('objects'), places: getDefaultMethod('places') };
export const PAPER_METHODS = { objects: listPaperMethods('objects'), places: listPaperMethods('places') };
