import { readFileSync } from 'node:fs'
import sharp from 'sharp'

export const createImage = (width, height, background = '#3a7') =>
  sharp({ create: { width, height, channels: 3, background }, limitInputPixels: false })
export const createPng = (width = 40, height = 30) => createImage(width, height).png().toBuffer()

/** A 96 by 128 gradient, red at the top, made with `heif-enc`. */
export const HEIC = readFileSync(new URL('../fixtures/red-to-blue.heic', import.meta.url))
