// Links the files under shaders/, and reflects what TypeScript needs to know of each.
import { globSync, readFileSync } from 'node:fs';
import { join, normalize } from 'pathe';
import { type AbstractElem, link, parseSrcModule, visitAst } from 'wesl';
import { ScalarData, type StructInfo, WgslExec, WgslParser } from 'wgsl_reflect/wgsl_reflect.module.js';
import type { Kernel, Parameter, StructLayout } from '../src/gpu/kernel.ts';

export const SHADER_DIRECTORY = join(import.meta.dirname, '../shaders');

export interface Shader {
  /** Undefined for a module without an entry point. */
  kernel?: Kernel;
  overrideNames: string[];
  /** The scalar constants and the structs that the file itself declares. */
  exports: Record<string, number | StructLayout>;
}

/** The text of each shader file, by its path relative to `SHADER_DIRECTORY`. */
export function readShaderSources(): Record<string, string> {
  const paths = globSync('**/*.wgsl', { cwd: SHADER_DIRECTORY }).map(normalize);
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(SHADER_DIRECTORY, path), 'utf8')]));
}

export async function loadShader(sources: Record<string, string>, path: string): Promise<Shader> {
  try {
    const linked = parseDeclarations((await link({ weslSrc: sources, rootModuleName: path })).dest);
    const ownNames = [...parseDeclarations(sources[path]).keys()];
    const interpreter = new WgslExec(new WgslParser().parse(writeInterface(linked, ownNames)));
    interpreter.execute();
    const { reflection, context } = interpreter;

    const exports: Shader['exports'] = {};
    for (const name of ownNames) {
      const { kind } = (linked.get(name) as Declaration).node;
      const value = kind === 'const' && context.getVariableValue(name);
      if (value instanceof ScalarData) exports[name] = value.value;
      if (kind === 'struct') exports[name] = computeLayout(reflection.getStructInfo(name) as StructInfo);
    }
    const size = reflection.entry.compute[0]?.workgroupSize;
    const kernel = size
      ? { name: path.slice(0, -'.wgsl'.length), workgroupSize: size[0] * size[1] * size[2], ...assignBindings(linked) }
      : undefined;
    return {
      kernel,
      exports,
      overrideNames: [...linked.keys().filter((n) => linked.get(n)?.node.kind === 'override')],
    };
  } catch (cause) {
    throw new Error(`shaders/${path}: ${(cause as Error).message}`, { cause });
  }
}

interface Declaration {
  node: AbstractElem;
  text: string;
}

function parseDeclarations(src: string): Map<string, Declaration> {
  const declarations = new Map<string, Declaration>();
  for (const node of parseSrcModule({ modulePath: 'package::shader', debugFilePath: 'shader', src }).moduleElem.decls) {
    if (node.kind === 'synthetic') continue;
    const text = src.slice(node.start, node.end);
    if (node.kind === 'fn' || node.kind === 'struct' || node.kind === 'alias')
      declarations.set(node.name.ident.originalName, { node, text });
    if (node.kind === 'const' || node.kind === 'override' || node.kind === 'gvar')
      declarations.set(node.name.decl.ident.originalName, { node, text });
  }
  return declarations;
}

/**
 * The constants, structs and entry point among `names`, each after the declarations that it refers to. wgsl_reflect
 * needs that order, and rejects some valid function bodies, so the entry point's is left out.
 */
function writeInterface(declarations: Map<string, Declaration>, names: string[]): string {
  const texts = new Map<string, string>();
  const addReferences = (node: AbstractElem): void =>
    visitAst(node, (child) => child.kind === 'ref' && add(child.ident.originalName));
  const add = (name: string): void => {
    const declaration = declarations.get(name);
    if (!declaration || texts.has(name) || declaration.node.kind === 'gvar') return;
    const { node, text } = declaration;
    for (const part of node.kind === 'fn' ? (node.attributes ?? []) : [node]) addReferences(part);
    if (node.kind !== 'fn') texts.set(name, text);
    else if (node.attributes?.length) texts.set(name, `${text.slice(0, node.body.start - node.start)}{}`);
  };
  for (const name of names) add(name);
  return [...texts.values()].join('\n');
}

function assignBindings(declarations: Map<string, Declaration>): Pick<Kernel, 'code' | 'parameters'> {
  const parameters: Parameter[] = [];
  const texts = declarations.entries().map(([name, { node, text }]) => {
    if (node.kind !== 'gvar') return text;
    const addressSpace = node.template?.[0].name;
    if (addressSpace !== 'storage' && addressSpace !== 'uniform') return text;
    const type = addressSpace === 'storage' ? 'buffer' : node.name.typeRef?.name.originalName;
    if (type !== 'buffer' && type !== 'f32' && type !== 'u32') throw new Error(`Uniform ${name} must be f32 or u32`);
    return `@group(0) @binding(${parameters.push({ name, type }) - 1}) ${text}`;
  });
  return { code: [...texts].join('\n'), parameters };
}

function computeLayout({ size, members }: StructInfo): StructLayout {
  return { words: size / 4, offsets: Object.fromEntries(members.map(({ name, offset }) => [name, offset / 4])) };
}
