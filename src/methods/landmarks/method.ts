import type { Method } from '../method';

export const landmarks = {
  domain: 'places',
  variants: [
    {
      name: 'landmarks',
      title: 'Landmarks',
      summary: 'Appearance, then geometry',
      viewDistanceTitle: 'appearance',
      family: 'places',
      isOrdinal: true,
    },
  ],
  noDescriptorsReason: 'gives no descriptors. It is too dark or plain for SURF',
  loadsViews: true,
  async describe(gpu, captures, job) {
    const { ensureLandmarks, hasLandmarks } = await import('./describe');
    await ensureLandmarks(gpu, captures, job);
    return captures.map(hasLandmarks);
  },
  createIndex: async (gpu, gallery, learned) => new (await import('./matcher')).LandmarkMatcher(gpu, gallery, learned),
} satisfies Method<'landmarks'>;
