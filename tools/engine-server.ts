import type { Plugin } from 'vite';

/** Gives the development server an engine like that of `cloudmatch ui`, for a browser that has no WebGPU adapter. */
export function createEngineServerPlugin(): Plugin {
  return {
    name: 'engine-server',
    apply: 'serve',
    transformIndexHtml: () => [{ tag: 'meta', attrs: { name: 'cloudmatch-server', content: 'fallback' } }],
    configureServer(server) {
      const createListener = async () => {
        const { createEngineListener } = await server.ssrLoadModule('/src/node/ui/engine-socket.ts');
        const { openServedGallery } = await server.ssrLoadModule('/src/node/ui/served-engine.ts');
        return createEngineListener(await openServedGallery());
      };
      let listener: ReturnType<typeof createListener> | undefined;
      server.httpServer?.on('upgrade', async (request, stream, head) => {
        if (request.url !== '/engine') return;
        stream.on('error', () => stream.destroy());
        listener ??= createListener();
        (await listener)(request, stream, head);
      });
    },
  };
}
