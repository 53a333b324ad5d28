import { basename, dirname, extname, isAbsolute, join, normalize } from 'pathe';
import { InputError, type Notice } from '../../data/errors';
import { assertWithinLimit, MAX_TEXTURE_PIXELS, MAX_TEXTURES } from '../../data/limits';
import type { ReadFile } from '../datasets/read';
import { decodeColor } from '../images/decode';

/** A mesh names its side files, so it must not be able to name a device or a pipe. */
const SIDE_FILE = /\.(mtl|bin|glbin|glbuf|png|jpe?g|p[gpn]m|tga|bmp|tiff?|webp|ktx2?|dds|exr|gif)$/i;
/** Where exporters and ROS packages keep textures, relative to the mesh. */
const SEARCH_DIRECTORIES = ['.', 'textures', '../textures', '../materials/textures'];

/** Reads the materials, buffers and textures that the mesh at `path` names, and records those that it cannot use. */
export class SideFiles {
  readonly notices: Notice[] = [];
  private readonly textures = new Map<string, Uint8Array | null>();

  constructor(
    readonly path: string,
    private readonly read: ReadFile,
  ) {}

  /** `name` is relative to `referrer`. A file that is not there is looked for by its base name, near the mesh. */
  async findFile(name: string, referrer = this.path): Promise<{ path: string; bytes: Uint8Array } | undefined> {
    const written = normalize(name.replace(/^"(.*)"$/, '$1'));
    if (!SIDE_FILE.test(written) || written.includes('\0')) return undefined;
    const candidates = [
      ...(isAbsolute(written) ? [] : [join(dirname(referrer), written)]),
      ...SEARCH_DIRECTORIES.map((directory) => join(dirname(this.path), directory, basename(written))),
    ];
    for (const path of new Set(candidates)) {
      try {
        return { path, bytes: await this.read(path, { ignoreCase: true }) };
      } catch (error) {
        if (!(error instanceof InputError) || error.diagnostic.code === 'limit-exceeded') throw error;
      }
    }
  }

  /** Null, with a notice, for a texture that is missing or cannot be decoded. `embedded` replaces its file. */
  async readTexture(name: string, referrer = this.path, embedded?: Uint8Array): Promise<Uint8Array | null> {
    const key = join(dirname(referrer), name);
    if (!this.textures.has(key)) {
      assertWithinLimit(MAX_TEXTURES, this.textures.size + 1, 'textures or more');
      const bytes = embedded ?? (await this.findFile(name, referrer))?.bytes;
      const fault = bytes ? await findTextureFault(bytes, name) : 'was not found';
      if (fault) this.reportMissing(`its texture "${name}" ${fault}`);
      this.textures.set(key, bytes && !fault ? new Uint8Array(bytes) : null);
    }
    return this.textures.get(key) ?? null;
  }

  reportMissing(cause: string): void {
    this.notices.push({ code: 'missing-texture', path: this.path, detail: `${cause}, so it is read without that` });
  }
}

async function findTextureFault(bytes: Uint8Array, name: string): Promise<string | undefined> {
  try {
    await decodeColor(bytes, MAX_TEXTURE_PIXELS);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { code, detail } = error.diagnostic;
    if (code === 'limit-exceeded') throw new InputError(`its texture "${name}" ${detail}`, { code });
    return /^\.(png|jpe?g|)$/i.test(extname(name) || '.') ? detail : 'is not a PNG or JPEG image';
  }
}
