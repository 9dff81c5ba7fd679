import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Endpoint } from '../contracts/index.ts'

export const ENDPOINT_FILE_NAMES = { owner: 'owner-chat.json', agent: 'agent.json' } as const

/** Throws if the file is missing or not JSON. A parse error can quote the token, so do not show its message. */
export function readEndpointFile(dataDirectory: string, side: keyof typeof ENDPOINT_FILE_NAMES): Endpoint {
  return JSON.parse(readFileSync(join(dataDirectory, ENDPOINT_FILE_NAMES[side]), 'utf8')) as Endpoint
}
