// Renders an image as the MCP image blocks that an agent receives.
import type { Sharp } from 'sharp'
import { BackchannelError } from '../../../kernel/index.ts'
import { openImage } from './images.ts'
import { computeTileLayout, getTileRegion } from './tiles.ts'

const MAX_LOSSLESS_BYTES = 1_000_000
const MAX_TILES_PER_RESULT = 10
/** Of all tiles in one result, if the connection has no lower limit. */
const MAX_BASE64_LENGTH = 8 * 1024 * 1024

interface ImageBlock {
  type: 'image'
  mimeType: string
  data: string
}

export interface Preview {
  blocks: ImageBlock[]
  /** Present if the image has several tiles. `nextOffset` is present until the last tile has been returned. */
  tiles?: { total: number; offset: number; nextOffset?: number; order: 'top to bottom' | 'left to right' }
}

/** A screenshot stays lossless up to `MAX_LOSSLESS_BYTES`, so that its text is sharp. */
async function encodeImage(image: Sharp, sourceMimeType: string): Promise<ImageBlock> {
  const png = /jpeg|hei/.test(sourceMimeType) ? undefined : await image.clone().png().toBuffer()
  if (png && png.length <= MAX_LOSSLESS_BYTES) {
    return { type: 'image', mimeType: 'image/png', data: png.toString('base64') }
  }
  const jpeg = await image.flatten({ background: 'white' }).jpeg({ quality: 85 }).toBuffer()
  return { type: 'image', mimeType: 'image/jpeg', data: jpeg.toString('base64') }
}

/** Renders as many tiles from `tileOffset` on as fit in `maxBase64Length`, and at least one. Most images have one. */
export async function renderPreview(
  path: string,
  mimeType: string,
  tileOffset: number,
  maxBase64Length = Infinity,
): Promise<Preview> {
  const { default: sharp } = await import('sharp')
  const image = await openImage(path, mimeType)
  const { autoOrient: size } = await image.metadata()
  const layout = computeTileLayout(size.width, size.height)
  const { width, height, tileCount } = layout
  if (tileOffset >= tileCount) {
    const message = `tileOffset: must be 0 to ${tileCount - 1} for this image, got ${tileOffset}`
    throw new BackchannelError('invalid', 'invalid_input', message)
  }

  // The file is decoded once for all tiles of this result.
  const strip = getTileRegion(layout, tileOffset, MAX_TILES_PER_RESULT)
  const { data: pixels, info } = await image
    .resize({ width, height, fit: 'fill' })
    .extract(strip)
    .raw()
    .toBuffer({ resolveWithObject: true })
  const rawLayout = { width: info.width, height: info.height, channels: info.channels }

  const blocks: ImageBlock[] = []
  let base64Length = 0
  let index = tileOffset
  for (; index < tileCount && blocks.length < MAX_TILES_PER_RESULT; index++) {
    const tile = getTileRegion(layout, index)
    const regionInStrip = { ...tile, left: tile.left - strip.left, top: tile.top - strip.top }
    const block = await encodeImage(sharp(pixels, { raw: rawLayout }).extract(regionInStrip), mimeType)
    base64Length += block.data.length
    if (blocks.length > 0 && base64Length > Math.min(MAX_BASE64_LENGTH, maxBase64Length)) break
    blocks.push(block)
  }
  if (tileCount === 1) return { blocks }
  const nextOffset = index < tileCount ? index : undefined
  const order = height > width ? 'top to bottom' : 'left to right'
  return { blocks, tiles: { total: tileCount, offset: tileOffset, nextOffset, order } }
}
