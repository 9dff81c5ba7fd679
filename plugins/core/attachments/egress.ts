// Exposes attachments as MCP resources, for a client that has no access to this computer's files.
import { readFile } from 'node:fs/promises'
import type { AgentResource, OwnerApi, ToolCall } from '../../contracts/index.ts'
import type { AttachmentPaths } from './paths.ts'
import { getMaxBase64Length } from './response-limit.ts'
import type { AttachmentStore, StoredFile } from './store.ts'

const URI_PREFIX = 'backchannel://files/'
/** A resource is sent in a single JSON message. */
const MAX_RESOURCE_BYTES = 32 * 1024 * 1024

/** The largest file whose base64 fits in one response on the connection of `call`. */
const getMaxBytes = (call: ToolCall): number => Math.min(MAX_RESOURCE_BYTES, (getMaxBase64Length(call) * 3) / 4)

export interface Egress {
  resource: AgentResource
  createResourceLink: (file: StoredFile, call: ToolCall) => object | undefined
}

export function createEgress({
  ownerApi,
  store,
  paths,
  isEnabled,
  isReadable,
}: {
  ownerApi: OwnerApi
  store: AttachmentStore
  paths: AttachmentPaths
  isEnabled: () => boolean
  isReadable: (file: StoredFile) => boolean
}): Egress {
  return {
    // A resource read has no conversation id, so only the signature restricts a file to the chat that received the
    // link.
    createResourceLink: ({ attachment: { id, name, mimeType, size } }, call) =>
      isEnabled() && size <= getMaxBytes(call)
        ? { type: 'resource_link', uri: `${URI_PREFIX}${id}/${ownerApi.sign(`resource ${id}`)}`, name, mimeType, size }
        : undefined,
    resource: {
      uri: URI_PREFIX,
      async read(uri) {
        const [id = '', signature = ''] = uri.slice(URI_PREFIX.length).split('/')
        const file = isEnabled() && ownerApi.verifySignature(`resource ${id}`, signature) ? store.get(id) : undefined
        // Release 0.1.0 signed links to files attached by path, so a valid signature is not sufficient.
        if (!file || !isReadable(file)) return undefined
        return { mimeType: file.attachment.mimeType, blob: await readFile(paths.resolveFilePath(file), 'base64') }
      },
    },
  }
}
