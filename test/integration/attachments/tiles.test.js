import { randomBytes } from 'node:crypto'
import * as fc from 'fast-check'
import sharp from 'sharp'
import { expect, it } from 'vitest'
import { computeTileLayout, getTileRegion } from '../../../plugins/core/attachments/tiles.ts'
import { createImage } from '../../support/images.js'
import { startService } from '../../support/service.js'

const TUNNEL_LIMIT_BYTES = 10 * 2 ** 20

async function sendFile(bytes, maxResponseBytes = TUNNEL_LIMIT_BYTES) {
  const service = await startService()
  const _meta = { 'openai/session': 'tiles' }
  const client = await service.connectMcp(
    undefined,
    `${service.agent().origin}/mcp?maxResponseBytes=${maxResponseBytes}`,
  )
  const chat = service.chatWith((await service.conversation(_meta)('chat_open')).chatId)
  const file = await chat.upload('screenshot', bytes)
  await chat.sendFiles('', [file])
  return async function getAttachment(tileOffset) {
    const response = await client.callTool({
      name: 'chat_get_attachment',
      arguments: { attachmentId: file.id, tileOffset },
      _meta,
    })
    expect(JSON.stringify(response).length).toBeLessThan(maxResponseBytes)
    const images = response.content
      .filter(({ type }) => type === 'image')
      .map(({ data }) => sharp(Buffer.from(data, 'base64')))
    return { ...JSON.parse(response.content[0].text), images }
  }
}

it('returns a 1170×14000 screenshot as tiles at full resolution, down to its last row', async () => {
  const footer = await createImage(1170, 1, '#f00').png().toBuffer()
  const screenshot = createImage(1170, 14_000, '#fff').composite([{ input: footer, gravity: 'south' }])
  const getAttachment = await sendFile(await screenshot.png().toBuffer())
  const { images, tiles } = await getAttachment()
  expect(tiles).toEqual({ total: 10, offset: 0, order: 'top to bottom' })
  for (const image of images) expect((await image.metadata()).width).toBe(1170)
  const lastTile = await images[9].removeAlpha().raw().toBuffer()
  expect([...lastTile.subarray(-3)]).toEqual([255, 0, 0])
  expect((await getAttachment(10)).error.message).toContain('tileOffset: must be 0 to 9')
})

it('tiles along the long side after applying the EXIF orientation', async () => {
  const getAttachment = await sendFile(await createImage(300, 4000).withMetadata({ orientation: 6 }).jpeg().toBuffer())
  const { images, tiles } = await getAttachment()
  expect(tiles).toEqual({ total: 3, offset: 0, order: 'left to right' })
  expect(await images[0].metadata()).toMatchObject({ width: 1568, height: 300 })
})

function createNoiseJpeg(width, height) {
  const rawLayout = { width, height, channels: 3 }
  return sharp(randomBytes(width * height * rawLayout.channels), { raw: rawLayout })
    .jpeg({ quality: 90 })
    .toBuffer()
}

it("returns fewer tiles per result within a connection's lower response limit", async () => {
  const getAttachment = await sendFile(await createNoiseJpeg(4000, 400), 2 ** 20)
  expect((await getAttachment()).tiles).toMatchObject({ total: 3, nextOffset: 1 })
})

it('pages the tiles of a wide, incompressible image within the 10 MiB limit of the tunnel', async () => {
  const getAttachment = await sendFile(await createNoiseJpeg(9000, 1568))
  const firstPage = await getAttachment()
  expect(firstPage.tiles.nextOffset).toBe(firstPage.images.length)
  const secondPage = await getAttachment(firstPage.tiles.nextOffset)
  expect(secondPage.tiles.nextOffset).toBeUndefined()
  expect(firstPage.images.length + secondPage.images.length).toBe(6)
})

it('covers any image with overlapping tiles of at most 1,568 pixels a side', async () => {
  const side = fc.oneof(fc.integer({ min: 1, max: 3200 }), fc.integer({ min: 1, max: 60_000 }))
  await fc.assert(
    fc.property(side, side, (width, height) => {
      const layout = computeTileLayout(width, height)
      let coveredLength = 0
      for (let index = 0; index < layout.tileCount; index++) {
        const tile = getTileRegion(layout, index)
        expect(Math.max(tile.width, tile.height)).toBeLessThanOrEqual(1568)
        expect(tile.left + tile.top).toBeLessThan(Math.max(1, coveredLength))
        coveredLength = Math.max(tile.left + tile.width, tile.top + tile.height)
      }
      expect(coveredLength).toBe(Math.max(layout.width, layout.height))
    }),
  )
})
