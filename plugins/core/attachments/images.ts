import { writeFile } from 'node:fs/promises'
import type { Sharp } from 'sharp'
import type { Attachment } from '../../contracts/index.ts'
import { decodeHeic } from './heic.ts'

const MAX_PIXELS = 100_000_000
const THUMBNAIL_OPTIONS = { width: 640, height: 480, fit: 'inside', withoutEnlargement: true } as const
const SUPPORTED_MIME_TYPES = /^image\/(png|apng|jpeg|gif|webp|avif|tiff|heic|heif)$/

/** Opens the image auto-oriented and in sRGB. sharp strips all metadata from its output, including GPS position. */
export async function openImage(path: string, mimeType: string): Promise<Sharp> {
  const { default: sharp } = await import('sharp')
  sharp.cache(false)
  const pixels = mimeType.startsWith('image/hei') ? await decodeHeic(path, MAX_PIXELS) : undefined
  const rawLayout = pixels && { width: pixels.width, height: pixels.height, channels: 4 as const }
  return sharp(pixels?.data ?? path, {
    raw: rawLayout,
    limitInputPixels: MAX_PIXELS,
    failOn: 'error',
    autoOrient: true,
  })
}

async function getPreviewError(path: string): Promise<string> {
  const sharp = await import('sharp').then(
    (module) => module.default,
    () => undefined,
  )
  if (!sharp) return 'Previews need the sharp package, which is not installed.'
  const { width, height } = await sharp(path, { limitInputPixels: false })
    .metadata()
    .catch(() => ({ width: 0, height: 0 }))
  return width * height > MAX_PIXELS
    ? 'The image is over the limit of 100 megapixels for a preview.'
    : 'The image is damaged.'
}

export async function createThumbnail(
  path: string,
  mimeType: string,
  outputPath: string,
): Promise<Pick<Attachment, 'thumbnail' | 'previewError'>> {
  if (!mimeType.startsWith('image/')) return {}
  if (!SUPPORTED_MIME_TYPES.test(mimeType))
    return { previewError: `There is no preview for ${mimeType}; JPEG and PNG have one.` }
  const thumbnail = await openImage(path, mimeType)
    .then((image) => image.resize(THUMBNAIL_OPTIONS).webp().toBuffer({ resolveWithObject: true }))
    .catch(() => undefined)
  if (!thumbnail) return { previewError: await getPreviewError(path) }
  await writeFile(outputPath, thumbnail.data, { mode: 0o600, flush: true })
  return { thumbnail: { width: thumbnail.info.width, height: thumbnail.info.height } }
}
