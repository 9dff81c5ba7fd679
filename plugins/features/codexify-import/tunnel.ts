// Selects the one tunnel of Codexify's config that may run here. Backchannel starts whichever tunnel is configured.
import { join } from 'node:path'
import {
  toJsonObject,
  listDirectory,
  resolveConfigPath,
  toNonBlankString,
  type JsonObject,
  type SkipReporter,
} from './source/files.ts'

export interface SourcePaths {
  /** Codexify's directory. */
  root: string
  configFile: string
}

const CLIENT_FILE = /^tunnel-client[\w-]*(?:\.exe)?$/

/** Returns the newest copy of tunnel-client that Codexify downloaded, which it runs when `clientPath` is unset. */
function findDownloadedClient(root: string, skip: SkipReporter): string | undefined {
  const directory = join(root, 'openai-tunnel')
  const versions = listDirectory(directory, 'directories', skip).sort(
    new Intl.Collator('en', { numeric: true }).compare,
  )
  for (const version of versions.reverse()) {
    const fileName = listDirectory(join(directory, version), 'files', skip).find((name) => CLIENT_FILE.test(name))
    if (fileName) return join(directory, version, fileName)
  }
  return undefined
}

/** A relative path would otherwise be resolved against Backchannel's config file. */
function resolveTunnelPaths(tunnel: JsonObject, { root, configFile }: SourcePaths, skip: SkipReporter): JsonObject {
  const resolvedTunnel = { ...tunnel }
  const clientPath = toNonBlankString(tunnel.clientPath) ?? findDownloadedClient(root, skip)
  if (clientPath)
    resolvedTunnel.clientPath = /[/\\]/.test(clientPath) ? resolveConfigPath(configFile, clientPath) : clientPath
  const keyPath = toNonBlankString(tunnel.apiKeyRef)?.match(/^file:(.+)/)?.[1]
  if (keyPath) resolvedTunnel.apiKeyRef = `file:${resolveConfigPath(configFile, keyPath)}`
  return resolvedTunnel
}

/** Returns the value for `openaiTunnel`: the first tunnel that is enabled and has no access guard. */
export function selectTunnel(settings: JsonObject, paths: SourcePaths, skip: SkipReporter): JsonObject | undefined {
  const candidates = new Map<string, unknown>()
  if (settings.openaiTunnel) candidates.set('openaiTunnel', settings.openaiTunnel)
  if (Array.isArray(settings.openaiTunnels)) {
    for (const [index, entry] of settings.openaiTunnels.entries()) candidates.set(`openaiTunnels.${index}`, entry)
  } else if (settings.openaiTunnels) {
    skip('openaiTunnels: must be an array')
  }

  let selectedTunnel: JsonObject | undefined
  for (const [key, entry] of candidates) {
    const { enabled, conversationAuthToken, ...tunnel } = toJsonObject(entry)
    let reason: string | undefined
    if ((enabled ?? true) !== true) {
      reason = 'it is disabled'
    } else if (conversationAuthToken || settings.conversationAuthToken) {
      reason =
        'it is guarded by conversationAuthToken, which Backchannel does not check. ' +
        'To admit every conversation that has the connector, set openaiTunnel yourself.'
    } else if (selectedTunnel) {
      reason = 'Backchannel runs one tunnel'
    }
    if (reason) skip(`${key}: ${reason}`, { isIntentional: true })
    else selectedTunnel = resolveTunnelPaths(tunnel, paths, skip)
  }
  return selectedTunnel
}
