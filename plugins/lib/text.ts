// The only module that selects an encoding. Invalid bytes become U+FFFD unless a function says otherwise.
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js'

export type ChunkDecoder = InstanceType<typeof TextDecoder>

/** Decodes a file or input that a person supplied: UTF-8, or UTF-16 with a byte order mark, which is removed. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes)

/** Like `decodeText`, for input that is chunked or truncated. `head` is its first chunk. */
export const createTextDecoder = (head: Uint8Array): ChunkDecoder => new TextDecoder(getBOMEncoding(head) ?? 'utf-8')

/** For a stream or a byte range that is UTF-8 by definition. U+FEFF is kept as content. */
export const createUtf8Decoder = (): ChunkDecoder => new TextDecoder('utf-8', { ignoreBOM: true })

/** For a protocol that requires UTF-8. Throws a `TypeError` on invalid bytes. */
export const decodeStrictUtf8 = (bytes: Uint8Array): string => new TextDecoder('utf-8', { fatal: true }).decode(bytes)

interface ByteStream {
  on(event: 'data', listener: (chunk: Uint8Array) => void): unknown
}

/** Returns a getter for the last `maxLength` characters that the UTF-8 `streams` emitted, in order of arrival. */
export function captureTail(streams: ByteStream[], maxLength: number): () => string {
  let tail = ''
  for (const stream of streams) {
    const decoder = createUtf8Decoder()
    stream.on('data', (chunk) => (tail = (tail + decoder.decode(chunk, { stream: true })).slice(-maxLength)))
  }
  return () => tail
}

/** For a field of another program's message, whose type is not validated. */
export const asString = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined)
