import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { parse as parseRange } from 'range-parser'
import { BackchannelError } from '../../../kernel/index.ts'
import type { Attachment, HttpContext, OwnerApi, OwnerRoute } from '../../contracts/index.ts'
import type { UploadHandler } from './upload.ts'
import type { AttachmentPaths } from './paths.ts'
import type { AttachmentStore } from './store.ts'

/** MIME types that a browser displays without executing. Any other type is served as a download. */
const INLINE_MIME_TYPES = /^(image\/(png|apng|jpeg|gif|webp|avif)$|audio\/|video\/)/
const RANGE_UNSATISFIABLE = 2

export const createUnknownAttachmentError = (): BackchannelError =>
  new BackchannelError(
    'not_found',
    'unknown_attachment',
    'This chat has no such file. An upload that is not sent is kept for a day.',
  )

export function addSignedUrls(ownerApi: OwnerApi, attachment: Attachment): Attachment {
  const url = `/files/${attachment.id}/${ownerApi.signUrl(`file ${attachment.id}`)}`
  return { ...attachment, url, thumbnailUrl: attachment.thumbnail && `${url}/thumbnail` }
}

async function sendFile(http: HttpContext, path: string, mimeType: string): Promise<void> {
  const { size } = await stat(path).catch(() => Promise.reject(createUnknownAttachmentError()))
  const { code, ranges } = parseRange(size, /^bytes=.*/i.exec(http.get('range'))?.[0] ?? '')
  http.set({
    'Accept-Ranges': 'bytes',
    'Cache-Control': 'private, max-age=31536000, immutable',
    'Content-Security-Policy': "sandbox; default-src 'none'; media-src 'self'",
    'Referrer-Policy': 'no-referrer',
  })
  if (code === RANGE_UNSATISFIABLE && ranges.length === 0) {
    http.status = 416
    return http.set('Content-Range', `bytes */${size}`)
  }
  const range = ranges.length === 1 ? ranges[0] : undefined
  http.status = range ? 206 : 200
  if (range) http.set('Content-Range', `bytes ${range.start}-${range.end}/${size}`)
  http.body = createReadStream(path, range)
  http.set('Content-Type', mimeType)
  http.length = range ? range.end - range.start + 1 : size
}

export function createFileRoutes({
  ownerApi,
  store,
  paths,
  storeUpload,
}: {
  ownerApi: OwnerApi
  store: AttachmentStore
  paths: AttachmentPaths
  storeUpload: UploadHandler
}): OwnerRoute[] {
  async function handleUpload(http: HttpContext): Promise<void> {
    const query = new URLSearchParams(http.querystring)
    const attachment = await storeUpload({
      chatId: query.get('chatId') ?? '',
      name: query.get('name') ?? '',
      key: query.get('key') || undefined,
      isPasted: query.has('pasted'),
      size: http.request.length,
      bytes: http.req.iterator({ destroyOnReturn: false }),
      // Drain the request body, or a client that is still sending would never read the error response.
    }).finally(() => http.req.resume())
    http.body = addSignedUrls(ownerApi, attachment)
  }

  async function handleDownload(http: HttpContext, [id = '', signature = '', isThumbnail]: string[]): Promise<void> {
    const file = ownerApi.authorizeUrl(http, `file ${id}`, signature) && store.get(id)
    if (!file) throw createUnknownAttachmentError()
    if (isThumbnail) return sendFile(http, paths.getThumbnailPath(id), 'image/webp')
    const { name, mimeType } = file.attachment
    await sendFile(http, paths.resolveFilePath(file), mimeType)
    http.attachment(name.replaceAll(/[/\\]/g, '_'), {
      type: INLINE_MIME_TYPES.test(mimeType) ? 'inline' : 'attachment',
    })
    http.set('Content-Type', mimeType)
  }

  return [
    { method: 'POST', path: /^\/api\/files$/, handle: handleUpload },
    { method: 'GET', path: /^\/files\/(\w+)\/(\w+)(\/thumbnail)?$/, handle: handleDownload },
  ]
}
