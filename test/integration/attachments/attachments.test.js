import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { crc32 } from 'node:zlib'
import * as fc from 'fast-check'
import sharp from 'sharp'
import { describe, expect, it } from 'vitest'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'
import { HEIC, createImage, createPng } from '../../support/images.js'
import { startService, startWorkingChat } from '../../support/service.js'

async function startChat(config) {
  const service = await startService({ config })
  const client = await service.connectMcp()
  const _meta = { threadId: 't' }
  const call = service.conversation(_meta)
  const chat = service.chatWith((await call('chat_write', { message: 'On it.' })).chatId, call)
  return {
    service,
    chat,
    client,
    fetchPath: (path, headers) => fetch(service.owner().origin + path, { headers }),
    listUploads: () => readdirSync(join(service.home, 'uploads')),
    /** Sends a file, and opens it as the agent. */
    async sendAndRead(name, bytes) {
      const file = await chat.upload(name, bytes)
      await chat.sendFiles('', [file])
      const rawResult = await client.callTool({
        name: 'chat_get_attachment',
        arguments: { attachmentId: file.id },
        _meta,
      })
      return { file, rawResult, result: JSON.parse(rawResult.content[0].text) }
    },
  }
}

const readImageMetadata = ({ data }) => sharp(Buffer.from(data, 'base64')).metadata()

it('hides the files of a draft or queued message from the agent until release, and from other chats always', async () => {
  const { service, chat } = await startChat()
  const draft = await chat.upload('draft.txt', 'secret')
  const queuedFile = await chat.upload('queued.txt', 'secret')
  await chat.sendFiles('later', [queuedFile], 'queue')
  await service.crash()
  const getAgentView = async (agentChat) => [
    (await agentChat.call('chat_list_attachments')).attachments.length,
    (await agentChat.call('chat_search_attachments', { query: 'secret' })).attachments.length,
    ...(await Promise.all(
      [draft, queuedFile].map(
        async ({ id }) => (await agentChat.call('chat_get_attachment', { attachmentId: id })).text,
      ),
    )),
  ]
  expect(await getAgentView(chat)).toEqual([0, 0, undefined, undefined])
  expect(existsSync(join(service.home, 'chats', chat.chatId, 'attachments'))).toBe(false)

  const [message] = (await chat.call('turn_completed')).messages
  expect(message.attachments).toEqual([{ id: queuedFile.id, name: 'queued.txt', mimeType: 'text/plain', size: 6 }])
  expect(await getAgentView(chat)).toEqual([1, 1, undefined, 'secret'])
  const otherChat = await service.openChat()
  expect(await getAgentView(otherChat)).toEqual([0, 0, undefined, undefined])
  await expect(otherChat.sendFiles('mine', [draft])).rejects.toMatchObject({ code: 'unknown_attachment' })
  await expect(chat.sendFiles('again', [queuedFile])).rejects.toMatchObject({ code: 'attachment_in_use' })
})

describe('images', () => {
  it('are auto-oriented and stripped of GPS data for owner and agent, and returned without structured content', async () => {
    const { sendAndRead, fetchPath } = await startChat()
    const exif = { IFD3: { GPSLatitudeRef: 'N', GPSLatitude: '51/1 30/1 0/1' } }
    const photo = await createImage(400, 200).withExif(exif).withMetadata({ orientation: 6 }).jpeg().toBuffer()
    const { file, rawResult, result } = await sendAndRead('photo.png', photo)
    expect([file.mimeType, rawResult.structuredContent, readFileSync(result.path)]).toEqual([
      'image/jpeg',
      undefined,
      photo,
    ])
    const thumbnail = await sharp(await (await fetchPath(file.thumbnailUrl)).arrayBuffer()).metadata()
    for (const { width, height, exif } of [await readImageMetadata(rawResult.content[1]), thumbnail])
      expect([width, height, exif]).toEqual([200, 400, undefined])
  })

  it('are detected by content, so a HEIC file named .png is converted and never served inline', async () => {
    const { sendAndRead, fetchPath } = await startChat()
    const { file, rawResult } = await sendAndRead('photo.png', HEIC)
    expect([file.mimeType, file.thumbnail, rawResult.content[1].mimeType]).toEqual([
      'image/heic',
      { width: 96, height: 128 },
      'image/jpeg',
    ])
    const [red, , blue] = await sharp(Buffer.from(rawResult.content[1].data, 'base64')).raw().toBuffer()
    expect(red - blue).toBeGreaterThan(200)
    expect((await fetchPath(file.url)).headers.get('content-disposition')).toMatch(/^attachment/)
  })

  it('fit a tall screenshot under 2,000 pixels', async () => {
    const { rawResult, result } = await (await startChat()).sendAndRead('tall.png', await createPng(800, 9000))
    expect(await readImageMetadata(rawResult.content[1])).toMatchObject({ width: 800, height: 1568 })
    expect(await sharp(result.path).metadata()).toMatchObject({ height: 9000 })
  })

  async function createOversizedPng() {
    const bytes = await createPng()
    for (const offset of [16, 20]) bytes.writeUInt32BE(20_000, offset)
    bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29)
    return bytes
  }

  it.each([
    ['a damaged HEIC', async () => HEIC.subarray(0, 100), 'image/heic', 'damaged'],
    ['a bitmap', async () => Buffer.from('BM\0\0\0\0'.padEnd(80, '\0')), 'image/bmp', 'no preview for image/bmp'],
    ['a damaged image', async () => (await createPng(900, 900)).subarray(0, 200), 'image/png', 'damaged'],
    ['an oversized image', createOversizedPng, 'image/png', '100 megapixels'],
  ])('have no preview if they cannot be decoded: %s', async (_, createBytes, mimeType, expectedError) => {
    const { file, rawResult, result } = await (await startChat()).sendAndRead('image.png', await createBytes())
    expect([file.mimeType, file.thumbnailUrl, rawResult.content.length]).toEqual([mimeType, undefined, 1])
    expect(result.previewError).toContain(expectedError)
  })
})

describe('text', () => {
  it.each([
    ['UTF-8', (text) => text],
    ['UTF-8 with a BOM', (text) => `\uFEFF${text}`],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ])('is read and searched in %s', async (_, encode) => {
    const { chat, sendAndRead } = await startChat()
    const text = 'BM report\r\n\u001b[31mGröße\u001b[0m 连接 1%\b\b2%\u0007'
    expect((await sendAndRead('notes', encode(text))).result).toMatchObject({ text, truncated: false })
    expect((await chat.call('chat_search_attachments', { query: 'NOTES größe text/plain' })).attachments).toHaveLength(
      1,
    )
  })

  it('has a warning if it is not UTF-8', async () => {
    const { result } = await (
      await startChat()
    ).sendAndRead('old.csv', Buffer.from('name;city\nJosé;München', 'latin1'))
    expect(result.warning).toContain('not UTF-8')
    const { result: cyrillic } = await (
      await startChat()
    ).sendAndRead('old.txt', Buffer.from('cff0e8e2e5f220ece8f0', 'hex'))
    expect(cyrillic.warning).toContain('an encoding other than UTF-8')
  })

  it('is inline up to 64 KiB, and searched to its end', async () => {
    const { chat, sendAndRead } = await startChat()
    const { result } = await sendAndRead('big.log', `x${'é'.repeat(65_533)} needle`)
    expect(result).toMatchObject({ text: `x${'é'.repeat(32_767)}`, truncated: true })
    const countMatches = async (query) => (await chat.call('chat_search_attachments', { query })).attachments.length
    expect([await countMatches('needle'), await countMatches('haystack')]).toEqual([1, 0])
  })

  it.each(['<html><script>alert(1)</script>', '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>'])(
    'is never served as executable content: %s',
    async (markup) => {
      const { chat, fetchPath } = await startChat()
      const { headers } = await fetchPath((await chat.upload('page.html', markup)).url)
      expect(Object.fromEntries(headers)).toMatchObject({
        'content-type': 'text/plain',
        'content-disposition': 'attachment; filename="page.html"',
        'content-security-policy': expect.stringContaining('sandbox'),
        'x-content-type-options': 'nosniff',
      })
    },
  )
})

it('preserves any file name, and stores the file in the attachments directory', async () => {
  const { service, chat, sendAndRead, fetchPath } = await startChat()
  const edgeCaseNames = fc.constantFrom('../../config.json', 'C:\\a\\b.txt', 'a"; b=c.é', '%41.', 'CON', '报告 🎉.md')
  await fc.assert(
    fc.property(
      fc.oneof(
        edgeCaseNames,
        fc.string({ unit: 'grapheme', minLength: 1 }).map((name) => `a${name}b`),
      ),
      async (name) => {
        const { file, result } = await sendAndRead(name, 'text')
        expect([file.name, dirname(result.path)]).toEqual([
          name,
          join(service.home, 'chats', chat.chatId, 'attachments'),
        ])
        expect(await (await fetchPath(file.url)).text()).toBe('text')
      },
    ),
    { numRuns: 30 },
  )
})

it('serves ranges under a URL that is valid for one file, until the token is rotated', async () => {
  const { service, chat, fetchPath } = await startChat()
  const firstFile = await chat.upload('a', '0123456789')
  const secondFile = await chat.upload('b', 'other')
  const partialResponse = await fetchPath(firstFile.url, { range: 'bytes=2-4' })
  expect([partialResponse.status, partialResponse.headers.get('content-range'), await partialResponse.text()]).toEqual([
    206,
    'bytes 2-4/10',
    '234',
  ])
  expect((await fetchPath(firstFile.url, { range: 'bytes=50-' })).status).toBe(416)
  expect((await fetchPath(firstFile.url, { range: 'items=2-4' })).status).toBe(200)
  expect((await fetchPath(firstFile.url.replace(firstFile.id, secondFile.id))).status).toBe(404)
  await service.act('token.rotate')
  expect((await fetchPath(firstFile.url)).status).toBe(404)
})

it('exposes a file as a resource only with artifactEgress.enabled', async () => {
  const { service, sendAndRead } = await startChat({ artifactEgress: { enabled: true } })
  const { uri } = (await sendAndRead('a.txt', 'hello')).rawResult.content[1]
  const readResource = async (requestedUri) => (await service.connectMcp()).readResource({ uri: requestedUri })
  expect((await readResource(uri)).contents).toMatchObject([{ blob: btoa('hello') }])
  await expect(readResource(uri.replace(/\w+$/, 'f'.repeat(32)))).rejects.toThrow('no such resource')
  await service.act('settings.set', { key: 'artifactEgress.enabled' })
  await expect(readResource(uri)).rejects.toThrow('no such resource')
  expect((await sendAndRead('b.txt', 'hello')).rawResult.content).toHaveLength(1)
})

describe('a rejected or abandoned upload leaves no file', () => {
  it('when it is empty, too large or interrupted', async () => {
    const { chat, listUploads } = await startChat()
    expect((await chat.upload('empty', '')).error.code).toBe('empty_file')
    const megabyte = Buffer.alloc(2 ** 20)
    async function* streamMegabytes(count, onEnd) {
      for (let index = 0; index < count; index++) yield megabyte
      await onEnd?.()
    }
    expect((await chat.upload('huge', streamMegabytes(129))).error.message).toContain('limit of 128 MiB')
    async function abortUpload() {
      await expect.poll(listUploads).toHaveLength(1)
      throw new Error('connection lost')
    }
    await expect(chat.upload('cut', streamMegabytes(2, abortUpload))).rejects.toThrow('fetch failed')
    await expect.poll(listUploads).toEqual([])
  })

  it('when it cannot be written', async () => {
    const { service, chat } = await startChat()
    writeTestFile(service.home, 'uploads', 'a file where the directory should be')
    expect((await chat.upload('a.txt', 'a')).error).toMatchObject({
      code: 'storage_unavailable',
      message: expect.stringContaining('“a.txt” was not saved'),
    })
  })

  it('when it is trashed, unsent for a day, or orphaned by a crash', async () => {
    const { service, chat, listUploads, sendAndRead } = await startChat()
    const trashedFile = await chat.upload('trashed', await createPng())
    const retainedFile = await chat.upload('kept', 'a')
    await chat.upload('expired', 'a')
    await chat.sendFiles('', [trashedFile], 'queue', 'trashed')
    await chat.sendFiles('', [retainedFile], 'queue')
    await chat.act('queue.remove', { id: 'trashed' })
    const { file, result } = await sendAndRead('released', 'a')
    await service.crash(() => {
      writeTestFile(service.home, 'uploads/half', 'a')
      renameSync(result.path, join(service.home, 'uploads', file.id))
    })
    service.clock.advance(25 * 3600_000)
    await expect
      .poll(() => [listUploads(), readdirSync(join(service.home, 'thumbnails')), existsSync(result.path)])
      .toEqual([[retainedFile.id], [], true])
  })
})

it("accepts an agent's files only inline or from its project", async () => {
  const parentDirectory = createTempDirectory({ 'secret.txt': 'secret' })
  const project = join(parentDirectory, 'project')
  mkdirSync(project)
  writeTestFile(project, 'shot.png', await createPng())
  symlinkSync(join(parentDirectory, 'secret.txt'), join(project, 'link.txt'))
  const { service, chat } = await startWorkingChat({
    config: { projects: { shop: project, all: dirname(parentDirectory) } },
  })
  const writeWithFiles = (files) => chat.call('chat_write', { message: 'Look.', files, requestId: 'r' })
  const getErrorCode = async (path) => (await writeWithFiles([{ path }])).error.code

  expect(await getErrorCode(join(project, 'shot.png'))).toBe('file_not_allowed')
  await chat.act('chat.setProject', { project: 'all' })
  expect(await getErrorCode(join(service.home, 'owner-chat.json'))).toBe('file_not_allowed')
  await chat.act('chat.setProject', { project: 'shop' })
  for (const path of ['../secret.txt', 'link.txt', '.', 'absent'])
    expect(await getErrorCode(path)).toBe('file_not_allowed')

  expect((await writeWithFiles([{ base64: 'not base64 at all' }])).error.message).toContain('base64 is not valid')
  for (let index = 0; index < 2; index++) {
    const { status } = await writeWithFiles([
      { path: 'shot.png' },
      { name: 'a.md', text: '# A' },
      { name: 'b', base64: (await createPng()).toString('base64') },
    ])
    expect(status).toBe('ok')
    rmSync(join(project, 'shot.png'), { force: true })
  }
  expect(await chat.messages()).toMatchObject([
    { text: 'On it.' },
    {
      attachments: [
        { name: 'shot.png', thumbnailUrl: expect.any(String) },
        { name: 'a.md', size: 3 },
        { mimeType: 'image/png' },
      ],
    },
  ])
})
