import type { DescriptorsExplanation, MethodName, Settings, WordsExplanation } from '../../client';
import type { Verdict } from '../../data/answer';
import type { RankedItem, ScanItem } from '../store/state';

/** What a comparison shows: a query, and up to two views of a gallery to compare it with. */
export interface Subject {
  query: ScanItem;
  matches: (RankedItem & { role: string })[];
  gallery: ScanItem[];
  method: MethodName;
  settings: Settings;
  /** Of a ranking: all matches, and the verdict on the first. */
  lists?: RankedItem[][];
  verdict?: Verdict | null;
  /** The scene that the query was cut from. */
  scene?: ScanItem;
}

/** Whether the first match that is shown is the first of the ranking, to which the verdict refers. */
export function isBestMatch({ matches, lists }: Subject): boolean {
  return matches[0].item === lists?.[0][0].item;
}

/** Side 0 is the query, and the matches follow. */
export type FeatureExplanation = DescriptorsExplanation | WordsExplanation;
