// The entry of `backchannel/lib`. Code in this repository imports the single files, so that it loads only what it uses.
export { createActionClient } from './action-client.ts'
export { writeFileAtomically } from './atomic-write.ts'
export {
  buildChildEnvironment,
  buildMinimalEnvironment,
  type ChildEnvironmentOptions,
  type Environment,
} from './child-environment.ts'
export { readLines, type ReadLinesOptions } from './lines.ts'
export { requestLoopback, type LoopbackRequestOptions } from './loopback-request.ts'
export { listReferencedValues, maskSecrets } from './secrets.ts'
export { captureTail, decodeText } from './text.ts'
export { expandTilde, getChatDirectory, isPathInside } from './paths.ts'
export { getProcessTreeOptions, signalProcessTree } from './processes.ts'
export {
  buildMcpAddArgs,
  getServerEntryState,
  isProgramInstalled,
  runClientCommand,
  SERVER_ENTRY_PATH,
  updateServerEntry,
} from './client-setup.ts'
export { listMissingHooks, removeHooks, setHooks, type HookEvents } from './hook-settings.ts'
export {
  buildHookArgv,
  buildServerEntry,
  formatCliCommand,
  isHookCommand,
  type StdioServerEntry,
} from './installation.ts'
export { buildSessionVariableOverrides, listLocalAgents, listRemoteAgents } from './local-agents.ts'
export { openSettingsFile, type SettingsFile } from './settings-file.ts'
export { createSessionError } from './session-error.ts'
export { createJsonProcess } from './json-process.ts'
