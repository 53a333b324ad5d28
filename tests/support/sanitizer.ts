// Finds what the WGSL specification leaves undefined and software adapters tolerate, by instrumenting each kernel.
import { vi } from 'vitest';
import { bindAndTransform, evalConstExpr, RecordResolver, typeOfExpr, typeToString, visitAst } from 'wesl';
import { openNodeAdapter } from '../../src/node/adapter';

const FAULTS_BINDING = 99;
const MAX_SITE_COUNT = 2 ** 16;

/** For the leading arguments of an operation, the condition on `x` that must hold. `T` is the type of `x`. */
const NON_ZERO = 'all(x != T())';
const POSITIVE = 'all(x > T())';
const DOMAINS = {
  '/': [null, NON_ZERO],
  '/=': [null, NON_ZERO],
  '%': [null, NON_ZERO],
  atan2: [NON_ZERO, NON_ZERO],
  normalize: ['any(x != T())'],
  inverseSqrt: [POSITIVE],
  log: [POSITIVE],
  log2: [POSITIVE],
  pow: [POSITIVE],
  sqrt: ['all(x >= T())'],
  acos: ['all(abs(x) <= T(1))'],
  asin: ['all(abs(x) <= T(1))'],
};

function parse(code) {
  const { transformedAst } = bindAndTransform({ resolver: new RecordResolver({ 'main.wgsl': code }) });
  return { declarations: transformedAst.moduleElem.decls, context: { bindings: transformedAst.bindings } };
}

/** The operator or function name of `node`, and its operands. */
function getOperation(node) {
  if (node.kind === 'binary-expression') return [node.operator.value, [node.left, node.right]];
  if (node.kind === 'assign') return [node.op.value, [node.lhs, node.rhs]];
  if (node.kind === 'call-expression') return [node.function.ident?.originalName, node.arguments];
  return [];
}

/** Assignments to one component of a vector in storage or workgroup memory, which may rewrite the whole vector. */
export function findComponentWrites(code) {
  const { declarations, context } = parse(code);
  const sharedNames = declarations
    .filter(({ kind, template }) => kind === 'gvar' && template?.[0].name !== 'private')
    .map(({ name }) => name.decl.ident.originalName);
  const getRootName = (node) => (node.base ? getRootName(node.base) : node.ident?.originalName);
  const writes = [];
  for (const declaration of declarations) {
    visitAst(declaration, ({ lhs, target = lhs }) => {
      if (
        target?.base &&
        typeOfExpr(target.base, context).kind === 'vector' &&
        sharedNames.includes(getRootName(target))
      )
        writes.push(code.slice(target.start, target.end));
    });
  }
  return writes;
}

/** Wraps each index and each argument with a restricted domain in a check. `addSite` numbers a check's description. */
function instrument(code, addSite) {
  const { declarations, context } = parse(code);
  const getText = ({ start, end }) => code.slice(start, end);
  const insertions = [];
  const helpers = new Map();
  const wrap = (parent, node, type, condition, length = '0u') => {
    if (evalConstExpr(node, context)) return;
    const key = type + condition;
    const { name } = helpers.getOrInsert(key, { name: `sanitize${helpers.size}`, type, condition });
    insertions.push([node.start, `${name}(${addSite(getText(parent))}u, ${length}, ${type}(`], [node.end, '))']);
  };
  const visit = (node) => {
    if (node.kind === 'component-expression') {
      const { count, size, cols, kind, elem } = typeOfExpr(node.base, context);
      const fixedLength = kind === 'ptr' ? elem.count : (count ?? size ?? cols);
      wrap(node, node.access, 'u32', 'x < length', fixedLength ?? `arrayLength(&${getText(node.base)})`);
    }
    const [operation, operands] = getOperation(node);
    for (const [index, condition] of (DOMAINS[operation] ?? []).entries()) {
      const type = typeToString(typeOfExpr(operands[index], context));
      // Integer division by zero is defined.
      if (condition && type.includes('f32')) wrap(node, operands[index], type, condition.replace('T', type));
    }
  };
  for (const { kind, body, attributes } of declarations) {
    if (kind !== 'fn') continue;
    if (attributes?.length) insertions.push([body.start + 1, '_ = &sanitizerFaults;']);
    visitAst(body, visit);
  }
  let instrumented = code;
  for (const [offset, text] of insertions.toSorted(([a], [b]) => a - b).toReversed())
    instrumented = instrumented.slice(0, offset) + text + instrumented.slice(offset);
  return [
    instrumented,
    `@group(0) @binding(${FAULTS_BINDING}) var<storage, read_write> sanitizerFaults: array<atomic<u32>>;`,
    ...helpers.values().map(
      ({ name, type, condition }) => `fn ${name}(site: u32, length: u32, x: ${type}) -> ${type} {
        if (!(${condition})) { atomicStore(&sanitizerFaults[site], 1u); }
        return x;
      }`,
    ),
  ].join('\n');
}

/** A device that instruments every kernel. `takeFaults` returns the expressions that failed since its last call. */
export async function openSanitizedDevice() {
  const { globals } = await import('webgpu');
  const { requestDevice } = globals.GPUAdapter.prototype;
  using _request = vi.spyOn(globals.GPUAdapter.prototype, 'requestDevice').mockImplementation(function (descriptor) {
    // One more than the default, for the faults.
    const requiredLimits = { ...descriptor.requiredLimits, maxStorageBuffersPerShaderStage: 9 };
    return requestDevice.call(this, { ...descriptor, requiredLimits });
  });
  const { device } = await openNodeAdapter();
  const size = 4 * MAX_SITE_COUNT;
  const faults = device.createBuffer({
    size,
    usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST,
  });
  const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const sites = [];

  const { createShaderModule, createBindGroup } = device;
  device.createShaderModule = ({ label, code }) =>
    createShaderModule.call(device, { label, code: instrument(code, (text) => sites.push(`${label}: ${text}`) - 1) });
  device.createBindGroup = ({ layout, entries }) =>
    createBindGroup.call(device, {
      layout,
      entries: [...entries, { binding: FAULTS_BINDING, resource: { buffer: faults } }],
    });

  const takeFaults = async () => {
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(faults, 0, staging, 0, size);
    encoder.clearBuffer(faults);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    const flags = new Uint32Array(staging.getMappedRange().slice(0));
    staging.unmap();
    return [...new Set(sites.filter((_, site) => flags[site]))];
  };
  return { device, takeFaults };
}
