// An upgrade deletes the bundle's chunks, which the running service still imports on first use.
import { existsSync, openSync, readFileSync } from 'node:fs'
import { registerHooks } from 'node:module'

/**
 * Loads a deleted chunk from the build's archive of all chunks. The archive is opened now and read only when needed,
 * since an open file outlives its deletion. Does nothing when the service runs from source.
 */
export function retainBundleChunks(): void {
  const directoryUrl = new URL('./', import.meta.url).href
  const archiveUrl = new URL('chunks.json.gz', directoryUrl)
  if (!existsSync(archiveUrl)) return
  const archiveDescriptor = openSync(archiveUrl, 'r')
  let sourcesByFileName: Map<string, string> | undefined

  function findDeletedSource(url: string): string | undefined {
    if (!url.startsWith(directoryUrl) || existsSync(new URL(url))) return undefined
    const { gunzipSync } = process.getBuiltinModule('node:zlib')
    sourcesByFileName ??= new Map(JSON.parse(gunzipSync(readFileSync(archiveDescriptor)).toString()))
    return sourcesByFileName.get(url.slice(directoryUrl.length))
  }

  registerHooks({
    resolve(specifier, context, nextResolve) {
      const url = specifier.startsWith('./') ? URL.parse(specifier, context.parentURL)?.href : undefined
      return url && findDeletedSource(url) ? { url, shortCircuit: true } : nextResolve(specifier, context)
    },
    load(url, context, nextLoad) {
      const source = findDeletedSource(url)
      return source ? { format: 'module', source, shortCircuit: true } : nextLoad(url, context)
    },
  })
}
