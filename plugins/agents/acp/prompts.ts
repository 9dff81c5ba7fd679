import { readFile } from 'node:fs/promises'
import type { ContentBlock } from '@agentclientprotocol/sdk'
import type { ApprovalResponse, Prompt } from '../../contracts/index.ts'

/** Agents parse text with this prefix as a command, and some discard it if there is no such command. */
const COMMAND_PREFIX_PATTERN = /^\s*[/$]/

export const escapeCommandPrefix = (text: string): string =>
  COMMAND_PREFIX_PATTERN.test(text) ? `Message:\n${text}` : text

export const formatInstructions = (instructions: string): string => `<instructions>\n${instructions}\n</instructions>`

export const formatDecisionNote = (action: string, { decision, message }: ApprovalResponse): string =>
  `I ${decision === 'deny' ? 'denied' : 'allowed'} your request (${action}), with this note:\n\n${message}`

/** An image is named by its path if the agent takes no images, or if it cannot be read. */
export async function buildContent(
  text: string,
  images: Prompt['images'] = [],
  supportsImages = false,
): Promise<ContentBlock[]> {
  const imageBlocks = images.map(async ({ path, mimeType }): Promise<ContentBlock> => {
    const data = supportsImages && (await readFile(path, 'base64').catch(() => undefined))
    return data ? { type: 'image', mimeType, data } : { type: 'text', text: `\nAttached image: ${path}` }
  })
  return [...(text ? [{ type: 'text' as const, text }] : []), ...(await Promise.all(imageBlocks))]
}
