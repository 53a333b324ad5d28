import './play.css';
import { Download } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { DEFAULT_METHODS, VARIANTS } from '../../client';
import { EmptyGalleryMessage } from '../shell/EmptyGalleryMessage';
import { downloadFile } from '../shell/files';
import { OpenButtons } from '../shell/OpenButtons';
import { Segmented } from '../shell/Segmented';
import { SimulatedBadge, SimulatedGalleryBadge } from '../shell/Thumbnail';
import { useQueryConfig } from '../store/query-config';
import { useStore } from '../store/state';
import { AnswerPanel } from './AnswerPanel';
import { LiveForm } from './LiveForm';
import { PlaybackControls } from './PlaybackControls';
import { Screen } from './Screen';
import { closePlayer, controlPlayer, type Player, playFiles, playSimulated, usePlayers } from './store';

export default function PlayTab(): ReactNode {
  const domain = useStore((state) => state.domain);
  const player = usePlayers((players) => players[domain]);
  const config = useQueryConfig();
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new config is the reason to recognise the frame again
  useEffect(() => controlPlayer(domain), [domain, config]);
  useEffect(() => () => controlPlayer(domain, { playing: false }), [domain]);
  const needsGallery = config.gallery.length === 0 && (domain === 'places' || !player);
  return (
    <main className="tool">
      {needsGallery ? (
        <EmptyGalleryMessage purpose="recognise a recording" />
      ) : player ? (
        <Playing player={player} />
      ) : (
        <EmptyState />
      )}
    </main>
  );
}

function EmptyState(): ReactNode {
  const domain = useStore((state) => state.domain);
  return (
    <div className="empty prompt">
      <h2>Drop a recording to watch its {domain} being recognised</h2>
      <p>
        A ROS 1, ROS 2 or RealSense bag, a TUM or 7-Scenes folder or zip, or any folder of paired colour and depth
        images with their camera file.
      </p>
      <div className="start-buttons">
        <OpenButtons purpose="to play" onOpen={playFiles} />
        <button type="button" onClick={playSimulated}>
          Play a simulated one
        </button>
      </div>
      <LiveForm />
    </div>
  );
}

function Playing({ player }: { player: Player }): ReactNode {
  const { origin, source, session, shown, position, showCloud, isTracking } = player;
  const currentConfig = useQueryConfig();
  const { gallery, method } = shown?.config ?? currentConfig;
  const name = source.getName(shown?.position ?? position);
  const saveTracks = (): void => downloadFile('tracks.jsonl', session.formatReports());
  return (
    <>
      <header className="bar-row">
        <h2 title={name}>
          {name} <small>by {VARIANTS[origin.domain === 'objects' ? DEFAULT_METHODS.objects : method].title}</small>{' '}
          <SimulatedBadge when={'simulated' in origin} /> <SimulatedGalleryBadge gallery={gallery} />
        </h2>
        {origin.domain === 'objects' && (
          <Segmented
            label="Find objects by"
            options={{ track: 'Track', detect: 'Detect' }}
            hint={(mode) =>
              mode === 'track'
                ? 'Follows named objects from frame to frame'
                : 'Searches each frame afresh, and also shows unknown things'
            }
            value={isTracking ? 'track' : 'detect'}
            onChange={(mode) => controlPlayer(origin.domain, { isTracking: mode === 'track' })}
          />
        )}
        {shown?.result?.image !== null && (
          <Segmented
            label="Show frames as"
            options={{ image: 'Image', depth: '3D' }}
            value={showCloud ? 'depth' : 'image'}
            onChange={(as) => controlPlayer(origin.domain, { showCloud: as === 'depth' })}
          />
        )}
        {origin.domain === 'objects' && isTracking && (
          <button
            type="button"
            disabled={!shown?.result}
            title="A line of JSON for each frame since the last seek"
            onClick={saveTracks}
          >
            <Download size={13} /> Save tracks
          </button>
        )}
        <button type="button" onClick={() => closePlayer(origin.domain)}>
          {'address' in origin ? 'Disconnect' : 'Another recording'}
        </button>
      </header>
      <div className="player" aria-busy={!player.playing && !player.isInterrupted && shown?.position !== position}>
        <Screen player={player} />
        <PlaybackControls player={player} />
        <AnswerPanel player={player} name={name} />
      </div>
    </>
  );
}
