// The widget's HTML as an MCP resource.
import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { packageRoot } from '../../lib/package.ts'
import type { AgentResource } from '../../contracts/index.ts'

const HTML_PATH = join(packageRoot, 'dist/widget/index.html')
const MIME_TYPE = 'text/html;profile=mcp-app'
const URI_PREFIX = 'ui://backchannel/chat'
/** Release 0.1.0 has no hash in its URI. */
const URI_PATTERN = /^ui:\/\/backchannel\/chat([-.][\da-f]+)?\.html$/

/** A host may cache a widget by its URI, so the URI changes with the content. */
async function computeUri(): Promise<string> {
  const html = await readFile(HTML_PATH).catch((error: NodeJS.ErrnoException) => {
    // A source checkout has no widget until it is built.
    if (error.code === 'ENOENT') return ''
    throw error
  })
  return `${URI_PREFIX}-${hash('sha256', html).slice(0, 16)}.html`
}

/** A host keeps the URI from its last tool listing, so the URI of every earlier build returns the current HTML. */
const readWidget: AgentResource['read'] = async (uri) => {
  if (!URI_PATTERN.test(uri)) return undefined
  return { mimeType: MIME_TYPE, text: await readFile(HTML_PATH, 'utf8'), _meta: { ui: { prefersBorder: true } } }
}

export async function createWidgetResources(): Promise<{ uri: string; resources: AgentResource[] }> {
  const uri = await computeUri()
  const listedResource = { uri, listing: { name: 'Backchannel chat', mimeType: MIME_TYPE }, read: readWidget }
  return { uri, resources: [listedResource, { uri: URI_PREFIX, read: readWidget }] }
}
