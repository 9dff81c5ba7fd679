export { readWrittenConfig } from './config/file.ts'
export {
  hasReference,
  listConsumedVariables,
  listReferencedFiles,
  listReferencedVariables,
} from './config/references.ts'
export { BackchannelError, isBackchannelError, getErrorMessage, type ErrorKind } from './errors.ts'
export { loadKernel, type KernelOptions } from './kernel.ts'
export { createLog } from './log.ts'
export { packageRoot, version } from './package.ts'
export { expandTilde } from './paths.ts'
export { ConfigChanged, definePlugin, PluginFailed } from './plugin.ts'
export type { Kernel, Logger, Plugin, PluginContext, PluginStatus } from './plugin.ts'
export { collection, event, hook, optional, query, service, findInvalidField } from './tokens.ts'
export type { Collection, Event, Hook, Service } from './tokens.ts'
export { assertValid } from './validation.ts'
export { Type, type Static, type TObject, type TProperties, type TSchema } from 'typebox'
