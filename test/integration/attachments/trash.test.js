import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { Db, AttachmentStores } from '../../../plugins/contracts/index.ts'
import { createPng } from '../../support/images.js'
import { startWorkingChat } from '../../support/service.js'

async function startWithTrashedImage() {
  let context
  const probe = definePlugin({ name: 'probe', setup: (ctx) => void (context = ctx) })
  const { service, chat } = await startWorkingChat({ plugins: [probe] })
  const image = await chat.upload('private.png', await createPng())
  await chat.sendFiles('Later.', [image], 'queue', 'queued')
  await chat.act('queue.remove', { id: 'queued' })

  const listFiles = (directory) =>
    existsSync(join(service.home, directory)) ? readdirSync(join(service.home, directory)) : []
  return {
    service,
    chat,
    image,
    db: await service.kernel.use(Db),
    getFileStore: () => context.all(AttachmentStores)[0],
    countFiles: () => ['uploads', 'thumbnails', 'trash'].map((directory) => listFiles(directory).length),
    getStatuses: () =>
      Promise.all(
        [image.url, image.thumbnailUrl].map(async (url) => (await fetch(service.owner().origin + url)).status),
      ),
  }
}

it('keeps trashed files out of the database, and restores them with their thumbnails', async () => {
  const { service, chat, image, db, countFiles, getStatuses } = await startWithTrashedImage()
  expect(db.prepare('SELECT id FROM attachments').all()).toEqual([])
  expect(countFiles()).toEqual([0, 0, 2])
  expect(await getStatuses()).toEqual([404, 404])

  service.clock.advance(299_000)
  await chat.act('queue.restore', { id: 'queued' })
  service.clock.advance(25 * 3600_000)
  expect(countFiles()).toEqual([1, 1, 0])
  expect(await getStatuses()).toEqual([200, 200])
  await chat.act('queue.steer', { id: 'queued' })
  expect((await chat.call('chat_list_attachments')).attachments).toMatchObject([{ id: image.id }])
})

it('restores after a rolled-back restore, and in the same commit as the discard', async () => {
  const { image, db, getFileStore, getStatuses } = await startWithTrashedImage()
  function restoreAndFail() {
    getFileStore().restoreFromTrash([image.id])
    throw new Error('rollback')
  }
  expect(() => db.transaction(restoreAndFail)).toThrow('rollback')
  db.transaction(() => getFileStore().restoreFromTrash([image.id]))
  db.transaction(() => {
    getFileStore().moveToTrash([image.id])
    getFileStore().restoreFromTrash([image.id])
  })
  expect(await getStatuses()).toEqual([200, 200])
})

it.each([
  ['after five minutes', ({ service }) => service.clock.advance(302_000)],
  ['at a restart', ({ service }) => service.crash()],
  ['with their chat', ({ chat }) => chat.act('chat.delete')],
])('deletes trashed files %s', async (_, trigger) => {
  const fixture = await startWithTrashedImage()
  await trigger(fixture)
  expect(fixture.countFiles()).toEqual([0, 0, 0])
  expect(() => fixture.getFileStore().restoreFromTrash([fixture.image.id])).toThrow('cannot be restored')
})
