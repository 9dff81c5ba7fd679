// Lets a hook outlast a restart of the service, without polling.
import { statSync, watch } from 'node:fs'
import { Socket } from 'node:net'
import { join } from 'node:path'
import { ENDPOINT_FILE_NAMES } from '../../lib/endpoint-file.ts'

/** A killed agent sends its hooks no signal, but the other end of their stdout closes. Dispose before writing to it. */
export function exitWithParent(): Disposable {
  const exitProcess = (): never => process.exit(0)
  const socket = new Socket({ fd: 1, readable: true }).on('end', exitProcess).on('error', exitProcess).resume().unref()
  return { [Symbol.dispose]: () => socket.destroy() }
}

/** Differs after each start of the service and each token rotation. */
export function getEndpointVersion(dataDirectory: string): string {
  const stats = statSync(join(dataDirectory, ENDPOINT_FILE_NAMES.agent), { throwIfNoEntry: false })
  return `${stats?.ino}:${stats?.mtimeMs}`
}

/**
 * Resolves with `true` when the endpoint file no longer has `staleVersion`, or with `false` when `isNeeded` returns
 * false. That is called at once, and after each change in `directory`.
 */
export async function waitForService(
  dataDirectory: string,
  staleVersion: string,
  directory: string,
  isNeeded: () => boolean,
): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>()
  function checkFiles(): void {
    if (!isNeeded()) resolve(false)
    else if (getEndpointVersion(dataDirectory) !== staleVersion) resolve(true)
  }
  using stack = new DisposableStack()
  for (const path of [dataDirectory, directory])
    stack.adopt(watch(path, checkFiles), (watcher) => watcher.close()).on('error', () => resolve(false))
  checkFiles()
  return await promise
}
