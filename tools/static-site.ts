import { createHash } from 'node:crypto';
import type { Plugin, PluginOption } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';

/** The URL of the real samples, which the page fetches only on request. */
const SAMPLES = 'https://raw.githubusercontent.com/PointCloudLibrary/data/';

/** Adds a content security policy and a service worker to the built page. */
export function createStaticSitePlugins(): PluginOption {
  return [createSecurityPolicyPlugin(), createOfflinePlugin()];
}

function createSecurityPolicyPlugin(): Plugin {
  return {
    name: 'security-policy',
    apply: 'build',
    // The usual build tries `new Function`, which the policy reports.
    config: () => ({ resolve: { alias: [{ find: /^cbor-x$/, replacement: 'cbor-x/index-no-eval' }] } }),
    async transformIndexHtml() {
      const content = [
        "default-src 'none'",
        "script-src 'self' 'wasm-unsafe-eval'",
        "worker-src 'self' blob:",
        `style-src 'self' '${await hashPlotStyle()}'`,
        "img-src 'self' blob: data:",
        "font-src 'self'",
        "manifest-src 'self'",
        // A rosbridge address is known only once the user has typed it, and a policy cannot be widened later.
        `connect-src 'self' ws: wss: ${SAMPLES}`,
        "base-uri 'none'",
        "form-action 'none'",
      ].join('; ');
      return [{ tag: 'meta', attrs: { 'http-equiv': 'Content-Security-Policy', content }, injectTo: 'head-prepend' }];
    },
  };
}

/** Observable Plot puts the same style element into every plot. */
async function hashPlotStyle(): Promise<string> {
  const [{ plot }, { parseHTML }] = await Promise.all([import('@observablehq/plot'), import('linkedom')]);
  const style = plot({ document: parseHTML('<html></html>').document }).querySelector('style') as Element;
  return `sha256-${createHash('sha256').update(style.textContent).digest('base64')}`;
}

/** A new release takes over once the old one's tabs are closed, so that no tab loses the scripts it has yet to load. */
function createOfflinePlugin(): PluginOption {
  return VitePWA({
    injectRegister: 'script-defer',
    manifest: {
      name: 'Cloudmatch',
      short_name: 'Cloudmatch',
      description: 'Recognise objects and places in point clouds and RGB-D frames',
      theme_color: '#161a22',
      background_color: '#0e1117',
      icons: [{ src: 'icon.svg', sizes: 'any', type: 'image/svg+xml' }],
    },
    workbox: {
      clientsClaim: true,
      inlineWorkboxRuntime: true,
      navigateFallback: null,
      ignoreURLParametersMatching: [/./],
      globPatterns: ['**/*.{html,js,wasm,css,txt}', '**/*-latin-wght-*.woff2'],
      // The reader of NYU's files is larger than all the rest together, so it is kept only once it has been used.
      globIgnores: ['**/nyu-*.js'],
      runtimeCaching: [
        {
          urlPattern: /\/assets\//,
          handler: 'CacheFirst',
          options: { cacheName: 'cloudmatch-assets', expiration: { maxEntries: 16 } },
        },
      ],
    },
  });
}
