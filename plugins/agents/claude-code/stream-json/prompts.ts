import { readFile } from 'node:fs/promises'
import type { Prompt } from '../../../contracts/index.ts'
import { createSessionError } from '../../../lib/session-error.ts'

const IMAGE_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp'])

async function buildImageBlock({ path, mimeType }: { path: string; mimeType: string }): Promise<object> {
  // The API rejects any other type, and would then reject each later request of the conversation.
  if (!IMAGE_TYPES.has(mimeType)) return { type: 'text', text: `Attached file: ${path}` }
  const data = await readFile(path, 'base64').catch((error: Error) => {
    const message = `Cannot read the image "${path}": ${error.message}`
    throw createSessionError({ cause: 'other', message, isPromptUnread: true })
  })
  return { type: 'image', source: { type: 'base64', media_type: mimeType, data } }
}

export const loadImageBlocks = ({ images = [] }: Prompt): Promise<object[]> => Promise.all(images.map(buildImageBlock))

export function buildUserMessage({ id, text }: Prompt, blocks: object[]): object {
  const content = blocks.length === 0 ? text : [...blocks, ...(text ? [{ type: 'text', text }] : [])]
  return { type: 'user', uuid: id, message: { role: 'user', content } }
}
