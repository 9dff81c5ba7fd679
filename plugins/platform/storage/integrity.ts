// Runs SQLite's integrity check in a worker, since it reads the whole database and would block every timer meanwhile.
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { Worker } from 'node:worker_threads'

/** An error is posted as plain fields, because cloning a `SqliteError` drops its message. */
const WORKER_SOURCE = `
  const { parentPort, workerData: { modulePath, file } } = require('node:worker_threads')
  const Sqlite = require(modulePath)
  try {
    const sqlite = new Sqlite(file, { readonly: true })
    const result = String(sqlite.pragma('quick_check(1)', { simple: true }))
    sqlite.close()
    parentPort.postMessage({ result })
  } catch ({ code, message }) {
    parentPort.postMessage({ error: { code, message } })
  }`

/** Resolves with "ok", or with a description of the first corruption. */
export async function checkIntegrity(file: string): Promise<string> {
  const modulePath = createRequire(import.meta.url).resolve('better-sqlite3')
  const worker = new Worker(WORKER_SOURCE, { eval: true, workerData: { modulePath, file }, execArgv: [] })
  const [{ result, error }] = await once(worker, 'message')
  await worker.terminate()
  if (error) throw Object.assign(new Error(error.message), error)
  return result
}
