// The geometry of an image's preview: one scaled image, or tiles along the long side.
import type { Region } from 'sharp'

/** Models reject larger images, or scale them down. */
const MAX_SIDE_PIXELS = 1568
/** Up to this ratio, which covers a phone's screen, text stays readable in one scaled image. */
const MAX_UNTILED_ASPECT_RATIO = 2.5
/** The overlap ensures that a line of text that is clipped in one tile is complete in the next. */
const OVERLAP_PIXELS = 64
const STRIDE_PIXELS = MAX_SIDE_PIXELS - OVERLAP_PIXELS

export interface TileLayout {
  /** The size to which the image is scaled before it is tiled. */
  width: number
  height: number
  tileCount: number
}

export function computeTileLayout(width: number, height: number): TileLayout {
  const longSide = Math.max(width, height)
  const shortSide = Math.min(width, height)
  const fittedSide = longSide / shortSide > MAX_UNTILED_ASPECT_RATIO ? shortSide : longSide
  const scale = Math.min(1, MAX_SIDE_PIXELS / fittedSide)
  return {
    width: Math.round(width * scale),
    height: Math.round(height * scale),
    tileCount: Math.max(1, Math.ceil((Math.round(longSide * scale) - OVERLAP_PIXELS) / STRIDE_PIXELS)),
  }
}

/** The region of the scaled image that `count` consecutive tiles cover, from tile `index` on. */
export function getTileRegion({ width, height }: TileLayout, index: number, count = 1): Region {
  const start = index * STRIDE_PIXELS
  const length = Math.min(count * STRIDE_PIXELS + OVERLAP_PIXELS, Math.max(width, height) - start)
  return height > width
    ? { left: 0, top: start, width, height: length }
    : { left: start, top: 0, width: length, height }
}
