import { ChartLine, Library, Play, ScanSearch, Table } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { addToGallery } from '../store/enrolment';
import { getState, reportProblems, type State, useStore } from '../store/state';
import type { DroppedFile } from './files';
import { listDroppedFiles } from './files';
import { evaluateDataset, recognizeFiles } from './route-files';
import { DOMAIN_TEXTS } from './text';

const ZONES = {
  gallery: { Icon: Library, title: 'Add to gallery', onOpen: addToGallery },
  recognise: { Icon: ScanSearch, title: 'Recognise', onOpen: recognizeFiles },
  results: {
    Icon: Table,
    title: 'Answer all',
    onOpen: async (files: DroppedFile[]) => (await import('../results/store')).answerFiles(files),
  },
  play: {
    Icon: Play,
    title: 'Play',
    onOpen: async (files: DroppedFile[]) => (await import('../play/store')).playFiles(files),
  },
  evaluate: { Icon: ChartLine, title: 'Evaluate', onOpen: evaluateDataset },
};

type Zone = keyof typeof ZONES;

/** The middle one is the widest, and takes a drop that is too quick for the zones to show. */
function listZones(tab: State['tab']): Zone[] {
  return ['gallery', tab === 'results' || tab === 'play' ? tab : 'recognise', 'evaluate'];
}

function findZone({ target }: DragEvent): Zone {
  const { tab } = getState();
  const marked = target instanceof Element ? target.closest<HTMLElement>('[data-zone]') : null;
  return (marked?.dataset.zone as Zone | undefined) ?? (tab === 'evaluate' ? tab : listZones(tab)[1]);
}

/** Covers the window while files are dragged over it. */
export function DropZones(): ReactNode {
  const texts = DOMAIN_TEXTS[useStore((state) => state.domain)];
  const zones = listZones(useStore((state) => state.tab));
  const hints = {
    results: 'A folder of queries, for a table of their answers',
    play: 'A bag, or a folder or zip of frames',
    gallery: texts.gallery,
    recognise: texts.query,
    evaluate: `A labelled data set of ${texts.noun}s, or a BOP set`,
  };
  const [active, setActive] = useState<Zone | null>(null);

  useEffect(() => {
    const controller = new AbortController();
    const listen = (
      type: 'dragover' | 'dragleave' | 'drop',
      handle: (event: DragEvent, transfer: DataTransfer) => void,
    ): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        handle(event, event.dataTransfer);
      };
      window.addEventListener(type, listener, { signal: controller.signal });
    };
    listen('dragover', (event) => setActive(findZone(event)));
    listen('dragleave', (event) => event.relatedTarget === null && setActive(null));
    listen('drop', (event, transfer) => {
      setActive(null);
      listDroppedFiles(transfer).then(ZONES[findZone(event)].onOpen, (error) =>
        reportProblems([`The drop could not be read: ${error.message}`]),
      );
    });
    return () => controller.abort();
  }, []);

  return (
    active && (
      <div className="drop-zones">
        {zones.map((zone) => {
          const { Icon, title } = ZONES[zone];
          return (
            <section key={zone} data-zone={zone} aria-label={`Drop zone: ${title}`} aria-current={zone === active}>
              <Icon size={36} strokeWidth={1.5} />
              <h2>{title}</h2>
              <p>{hints[zone]}</p>
            </section>
          );
        })}
      </div>
    )
  );
}
