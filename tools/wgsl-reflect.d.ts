// The package's main entry does not load in Node, and this one has no declarations of its own.
declare module 'wgsl_reflect/wgsl_reflect.module.js' {
  export * from 'wgsl_reflect';
}
