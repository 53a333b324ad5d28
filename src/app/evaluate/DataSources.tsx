import type { ReactNode } from 'react';
import { PAPER_FRAME_STEP } from '../../formats/datasets/washington';
import { OpenButtons } from '../shell/OpenButtons';
import { evaluateDataset } from '../shell/route-files';
import { DOMAIN_TEXTS } from '../shell/text';
import { canEvaluate, evaluateGallery, evaluateSimulated } from '../store/evaluation';
import { setState, useDomainState, useStore } from '../store/state';
import { evaluatePoseSet } from './poses/store';

export function DataSources(): ReactNode {
  const gallery = useDomainState((domainState) => domainState.gallery);
  const domain = useStore((state) => state.domain);
  const byHeight = useStore((state) => state.byHeight);
  const ready = useStore((state) => state.engine.status === 'ready');
  const ownGallery = canEvaluate(gallery);
  return (
    <div className="empty sources">
      <h2>Which method suits your {domain}?</h2>
      <p>Run the default and all of the paper’s on a labelled data set, and look into every mistake.</p>
      <div className="choices">
        <section className="card">
          <h3>Your data set</h3>
          <p className="note">
            Drop a folder with a CSV table, or with <code>{DOMAIN_TEXTS[domain].layout}</code> inside. With no split,
            each view is matched against all the others.
          </p>
          {domain === 'objects' && (
            <label className="note">
              <input
                type="checkbox"
                checked={byHeight}
                onChange={(event) => setState({ byHeight: event.target.checked })}
              />{' '}
              It is the Washington data set: test on the middle camera, at every {PAPER_FRAME_STEP}th frame
            </label>
          )}
          <OpenButtons purpose="to evaluate" onOpen={evaluateDataset} />
        </section>
        {domain === 'objects' && (
          <section className="card">
            <h3>Poses in a BOP set</h3>
            <p className="note">
              Its folder or its zips, with the models and the test images. The meshes are looked for, and their poses
              scored.
            </p>
            <OpenButtons purpose="of a BOP set" onOpen={evaluatePoseSet} />
          </section>
        )}
        <section className="card">
          <h3>Your gallery</h3>
          <p className="note">
            {ownGallery
              ? 'Match each view that you have added against all the others, and see them on a map.'
              : 'Add two or more views of your own under Recognise, to match each against the others.'}
          </p>
          <button type="button" disabled={!ownGallery} onClick={evaluateGallery}>
            Evaluate the gallery
          </button>
        </section>
        <section className="card">
          <h3>Simulated {domain}</h3>
          <p className="note">{DOMAIN_TEXTS[domain].simulated}</p>
          <button type="button" disabled={!ready} onClick={evaluateSimulated}>
            Evaluate simulated {domain}
          </button>
        </section>
      </div>
    </div>
  );
}
