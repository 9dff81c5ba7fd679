// The cost of erasing text as the database grows. Linux only.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { createDataDirectory, getMedian, measureSlowestCall, startService } from './harness.js'

const RUN_COUNT = 7
const getBytesRead = (pid) => Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))[1])
const getCpuMs = (pid) => parseInt(readFileSync(`/proc/${pid}/schedstat`, 'utf8')) / 1e6

/** The rows are in a table of their own, so that the search index does not take part in the measurement. */
function fillDatabase(file, mebibytes) {
  const script = `PRAGMA journal_mode = OFF; CREATE TABLE padding (text TEXT);
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT ${mebibytes * 1024})
    INSERT INTO padding SELECT hex(zeroblob(500)) FROM numbers;
    PRAGMA journal_mode = WAL`
  new Sqlite(file).unsafeMode().exec(script).close()
}

async function measureErasure(service, sqlite, action) {
  const session = crypto.randomUUID()
  const { chatId } = await service.call(session, 'chat_open')
  await service.act('chat.send', { chatId, id: 'request', text: 'Work', mode: 'steer' })
  await service.call(session, 'chat_read')
  await service.act('chat.send', { chatId, id: 'queued', text: 'Secret', mode: 'queue' })
  const input = {
    'queue.remove': { id: 'queued' },
    'queue.edit': { id: 'queued', text: 'Public', expectedRevision: 1 },
  }[action]
  const selectPending = sqlite.prepare('SELECT 1 FROM storage_erasures')
  const [initialBytes, initialCpuMs] = [getBytesRead(service.pid), getCpuMs(service.pid)]
  let responseMs
  const slowestCallMs = await measureSlowestCall(service, async () => {
    const start = performance.now()
    const { error } = await service.act(action, { chatId, ...input })
    if (error) throw new Error(`${action} failed: ${JSON.stringify(error)}`)
    responseMs = performance.now() - start
    while (selectPending.get()) await sleep(5)
  })
  const kibRead = (getBytesRead(service.pid) - initialBytes) / 1024
  return { responseMs, slowestCallMs, kibRead, cpuMs: getCpuMs(service.pid) - initialCpuMs }
}

const getMedians = (runs) =>
  Object.fromEntries(Object.keys(runs[0]).map((key) => [key, getMedian(runs.map((run) => run[key]))]))

export async function timeErasure(largestMebibytes = 1024) {
  const results = {}
  for (const sizeMebibytes of [10, largestMebibytes]) {
    const home = createDataDirectory()
    const file = join(home, 'backchannel.db')
    await (await startService(home)).stop()
    fillDatabase(file, sizeMebibytes)
    const service = await startService(home)
    const sqlite = new Sqlite(file, { readonly: true })
    await service.call('bystander', 'chat_open')
    for (const action of ['queue.remove', 'queue.edit', 'chat.delete']) {
      const runs = []
      while (runs.length < RUN_COUNT) runs.push(await measureErasure(service, sqlite, action))
      results[`${sizeMebibytes} MiB, ${action}`] = getMedians(runs)
    }
    sqlite.close()
    await service.stop()
  }
  return results
}
