import type { Attachment } from '../../../plugins/contracts/index.ts'
import { createTextDecoder } from '../../../plugins/lib/text.ts'

export const MAX_PREVIEW_BYTES = 256 * 1024

/** Fetches at most `MAX_PREVIEW_BYTES` of a text file, decoded as it is for the agent. */
export async function fetchTextPreview({ url, size }: Attachment): Promise<string> {
  const response = await fetch(url!, { headers: { range: `bytes=0-${MAX_PREVIEW_BYTES - 1}` } })
  if (!response.ok) throw new Error(`the service responded with HTTP status ${response.status}.`)
  const bytes = new Uint8Array(await response.arrayBuffer())
  // Streaming mode omits a multi-byte character that is truncated at the limit.
  return createTextDecoder(bytes).decode(bytes, { stream: size > MAX_PREVIEW_BYTES })
}
