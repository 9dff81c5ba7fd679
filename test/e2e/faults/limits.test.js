import { readdirSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { startBuiltService } from '../../support/built.js'
import { withFreePorts, createTempDirectory, writeTestFile } from '../../support/directories.js'
import { createImage } from '../../support/images.js'
import { createAuthHeader, MCP_HEADERS, MIB, getResidentMiB, createHeapLimitEnvironment } from './support.js'

const matchErrorNaming = (limit) => ({ message: expect.stringContaining(limit) })

/** A streamed body has no Content-Length, so the service must count the bytes. */
async function* generateChunks(mebibytes) {
  const chunk = Buffer.alloc(MIB, ' ')
  for (let index = 0; index < mebibytes; index++) yield chunk
}

/** `expectStateSurvivesKill` checks that the state from before the rejected requests survives SIGKILL. */
async function startWithSmallHeap(config) {
  const service = await startBuiltService(config, createHeapLimitEnvironment(128))
  const chat = await service.openChat('On it.')
  await chat.queue('Kept')
  await chat.act('goal.set', { markdown: 'Ship it' })
  async function expectStateSurvivesKill() {
    const { signal, stderr } = await service.stop('SIGKILL')
    expect([signal, stderr]).toEqual(['SIGKILL', expect.not.stringContaining('a request failed')])
    writeTestFile(service.home, 'config.json', withFreePorts(config))
    await service.start()
    expect([await chat.texts(), await chat.queued()]).toEqual([['On it.'], ['Kept']])
    expect(await chat.act('goal.get')).toMatchObject({ markdown: 'Ship it', revision: 1 })
  }
  return { service, chat, expectStateSurvivesKill }
}

it('accepts a message, a goal and a queue up to their limits, and names the limit that is exceeded', async () => {
  const { service, chat, expectStateSurvivesKill } = await startWithSmallHeap()
  const message = 'é'.repeat(MIB / 2)
  const goal = 'é'.repeat(32 * 1024)
  const { id, revision } = (await chat.act('queue.list')).messages[0]
  for (const sendOversized of [
    () => chat.steer(`${message}x`),
    () => chat.queue('x'.repeat(7 * MIB)),
    () => chat.act('queue.edit', { id, text: `${message}x`, expectedRevision: revision }),
  ]) {
    await expect(sendOversized()).rejects.toMatchObject(matchErrorNaming('1 MiB'))
  }
  expect((await chat.call('chat_write', { message: `${message}x` })).error).toMatchObject(matchErrorNaming('1 MiB'))
  await expect(chat.act('goal.set', { markdown: `${goal}x` })).rejects.toMatchObject(matchErrorNaming('64 KiB'))
  await expect(chat.steer(`/goal set ${goal}x`)).rejects.toMatchObject(matchErrorNaming('64 KiB'))
  expect(
    (await chat.call('goal_set', { markdown: `${goal}x`, expectedRevision: 1, requestId: 'a' })).error,
  ).toMatchObject(matchErrorNaming('64 KiB'))

  const fullChat = await service.openChat('On it.')
  await fullChat.act('goal.set', { markdown: goal })
  await fullChat.queue(message)
  for (let index = 0; index < 7; index++) await Promise.all(Array.from({ length: 73 }, () => fullChat.queue('More')))
  await expect(fullChat.queue('One too many')).rejects.toMatchObject(matchErrorNaming('512 messages'))
  await expectStateSurvivesKill()
  const queuedTexts = await fullChat.queued()
  expect([queuedTexts.length, queuedTexts[0] === message]).toEqual([512, true])

  for (let index = 0; index < 9; index++) await chat.queue('x'.repeat(MIB))
  await expect(chat.queued()).rejects.toMatchObject(matchErrorNaming('8 MiB'))
})

it('streams a file up to its limit, and names the limits on size, file count and pixels', async () => {
  const project = createTempDirectory({ huge: '' })
  truncateSync(join(project, 'huge'), 128 * MIB + 1)
  const { service, chat, expectStateSurvivesKill } = await startWithSmallHeap({ projects: { app: project } })
  const initialMiB = await getResidentMiB(service)
  expect(await chat.upload('fits', generateChunks(128))).toMatchObject({ size: 128 * MIB })
  expect((await chat.upload('endless', generateChunks(130))).error).toMatchObject(matchErrorNaming('128 MiB'))
  expect((await getResidentMiB(service)) - initialMiB).toBeLessThan(100)
  await chat.act('chat.setProject', { project: 'app' })
  const shareFiles = async (files) => (await chat.call('chat_write', { message: 'Here', files })).error
  expect(await shareFiles([{ path: 'huge' }])).toMatchObject(matchErrorNaming('128 MiB'))
  expect(readdirSync(join(service.home, 'uploads'))).toHaveLength(1)

  const tooManyFiles = Array.from({ length: 21 }, (_, index) => ({ name: `${index}.txt`, text: 'x' }))
  expect(await shareFiles(tooManyFiles)).toMatchObject(matchErrorNaming('20'))
  const drafts = await Promise.all(tooManyFiles.map(({ name, text }) => chat.upload(name, text)))
  await expect(chat.sendFiles('Here', drafts)).rejects.toMatchObject(matchErrorNaming('20'))

  const oversizedImage = await chat.upload(
    'vast.png',
    await createImage(10_001, 10_000).png({ compressionLevel: 1 }).toBuffer(),
  )
  expect(oversizedImage.previewError).toContain('100 megapixels')
  await expectStateSurvivesKill()
  expect(await chat.sendFiles('Here', [oversizedImage, ...drafts.slice(2)])).toMatchObject({ state: 'saved' })
})

it('names the limits on JSON at every endpoint, and the one on the config file', async () => {
  const { service, expectStateSurvivesKill } = await startWithSmallHeap()
  const createNestedJson = (levels) => '['.repeat(levels) + ']'.repeat(levels)
  for (const [{ origin, token }, path] of [
    [service.owner(), '/api/chat.send'],
    [service.agent(), '/mcp'],
    [service.agent(), '/hook'],
  ]) {
    const headers = { ...MCP_HEADERS, ...createAuthHeader(token) }
    const postBody = async (body) =>
      (await fetch(origin + path, { method: 'POST', headers, body, duplex: 'half' })).json()
    expect((await postBody(' '.repeat(8 * MIB + 1))).error).toMatchObject(matchErrorNaming('8 MiB'))
    expect((await postBody(generateChunks(32))).error).toMatchObject(matchErrorNaming('8 MiB'))
    for (const nestingDepth of [65, 4 * MIB])
      expect((await postBody(createNestedJson(nestingDepth))).error).toMatchObject(matchErrorNaming('64 levels'))
    expect((await postBody(createNestedJson(64))).error).not.toMatchObject(matchErrorNaming('64 levels'))
    expect((await postBody(`[${'{},'.repeat(2_700_000)}{}]`)).error).toMatchObject(matchErrorNaming('500,000 values'))
  }

  const setting = { key: 'allowedHosts', value: ['x'.repeat(MIB)] }
  await expect(service.act('settings.set', setting)).rejects.toMatchObject(matchErrorNaming('1 MiB'))
  truncateSync(join(service.home, 'config.json'), 1024 * MIB)
  await expect.poll(async () => (await service.act('service.status')).configProblem).toContain('1 MiB')
  truncateSync(join(service.home, 'config.json'))
  await expectStateSurvivesKill()
})
