import { once } from 'node:events'
import { createRequire } from 'node:module'
import { Worker } from 'node:worker_threads'

const DECODE_TIMEOUT_MS = 60_000

// The prebuilt sharp binary cannot decode HEIC. `heic-decode` can, but it blocks for about a second, so it runs in a
// worker.
const WORKER_SOURCE = `
  const { parentPort, workerData: { decoder, path, maxPixels } } = require('node:worker_threads')
  console.log = () => {}
  require(decoder).all({ buffer: require('node:fs').readFileSync(path) }).then(async ([image]) => {
    if (image.width * image.height > maxPixels) throw new Error('image exceeds maxPixels')
    const pixels = await image.decode()
    parentPort.postMessage(pixels, [pixels.data.buffer])
  })`

export interface DecodedImage {
  width: number
  height: number
  /** RGBA, upright. */
  data: Uint8ClampedArray
}

/** Decodes run serially, because each allocates hundreds of megabytes. */
let decodeQueue: Promise<unknown> = Promise.resolve()

export function decodeHeic(path: string, maxPixels: number): Promise<DecodedImage> {
  const result = decodeQueue.then(async () => {
    const workerData = { decoder: createRequire(import.meta.url).resolve('heic-decode'), path, maxPixels }
    const worker = new Worker(WORKER_SOURCE, { eval: true, workerData, execArgv: [] })
    const [pixels] = await once(worker, 'message', { signal: AbortSignal.timeout(DECODE_TIMEOUT_MS) }).finally(() =>
      worker.terminate(),
    )
    return pixels as DecodedImage
  })
  decodeQueue = result.catch(() => {})
  return result
}
