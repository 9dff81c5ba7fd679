import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  attachmentActions,
  Attachments,
  AttachmentStores,
  ChatDeleted,
  MessageAdded,
  MessageImported,
} from '../../../plugins/contracts/index.ts'
import { Db, ImportHandlers, UploadHandlers, type Endpoint } from '../../../plugins/contracts/index.ts'
import { waitUntil, type Json } from '../clients.ts'
import type { TestKernel } from '../kernel.ts'
import { listActions, listMembers, type ContractCoverage } from './coverage.ts'
import { defineContract, getPluginContext, type Contract } from './suite.ts'

const coverage: ContractCoverage = {
  services: [listMembers(Attachments, {})],
  items: [
    listMembers(AttachmentStores, {
      saveDrafts: true,
      attachDrafts: true,
      moveToTrash: true,
      restoreFromTrash: true,
      getFilePath: true,
      addUrls: true,
    }),
  ],
  listensTo: [MessageAdded, MessageImported, ChatDeleted],
  tools: ['chat_list_attachments', 'chat_search_attachments', 'chat_get_attachment'],
  actions: listActions(attachmentActions),
}

/** A PNG image of one pixel. */
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==',
  'base64',
)

const getNames = ({ attachments }: Json): string[] => attachments.map(({ name }: Json) => name)

function hasFileContaining(directory: string, text: string): boolean {
  return readdirSync(directory, { recursive: true, withFileTypes: true }).some(
    (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text),
  )
}

function downloadFile(test: TestKernel, url: string): Promise<Response> {
  const { port }: Endpoint = JSON.parse(readFileSync(join(test.home, 'owner-chat.json'), 'utf8'))
  return fetch(new URL(url, `http://127.0.0.1:${port}`))
}

export const attachmentsContract: Contract = defineContract(
  'attachments',
  {
    async "hides a queued message's file from the agent until its release, across a crash"(test) {
      const chat = await test.openChat('On it.')
      const { id } = await chat.upload('notes.txt', 'Remember the milk')
      await chat.act('chat.send', { id: 'a', text: 'See this', mode: 'queue', attachmentIds: [id] })
      await test.crash()
      assert.deepEqual((await chat.call('chat_list_attachments')).attachments, [])
      assert.ok((await chat.call('chat_get_attachment', { attachmentId: id })).error)
      assert.equal((await chat.call('turn_completed')).messages[0].attachments[0].id, id)
      assert.match(JSON.stringify(await chat.call('chat_get_attachment', { attachmentId: id })), /Remember the milk/)
    },

    async 'restricts a file to its own chat'(test) {
      const chat = await test.openChat()
      const otherChat = await test.openChat()
      const { id } = await chat.upload('notes.txt', 'Private')
      await assert.rejects(otherChat.act('chat.send', { id: 'a', text: 'Theirs', attachmentIds: [id] }))
      await chat.act('chat.send', { id: 'a', text: 'Mine', attachmentIds: [id] })
      assert.ok((await otherChat.call('chat_get_attachment', { attachmentId: id })).error)
    },

    async 'returns the path of a sent file'(test) {
      const chat = await test.openChat()
      const { id } = await chat.upload('notes.txt', 'Some notes')
      await chat.act('chat.send', { id: 'm1', text: 'Read this', mode: 'steer', attachmentIds: [id] })
      const [store] = (await getPluginContext(test)).all(AttachmentStores)
      assert.equal(readFileSync(store!.getFilePath!(chat.chatId, id), 'utf8'), 'Some notes')
    },

    async 'detects the MIME type from the content, not the file name'(test) {
      const chat = await test.openChat()
      assert.doesNotMatch((await chat.upload('photo.png', '<script>alert(1)</script>')).mimeType, /image|html/)
    },

    async "accepts an agent's inline content, and rejects a path outside its project"(test) {
      const chat = await test.openChat()
      await chat.call('chat_write', { message: 'Here', files: [{ name: 'a.txt', text: 'A' }] })
      assert.equal((await chat.messages())[0]?.attachments?.[0]?.name, 'a.txt')
      assert.ok(
        (await chat.call('chat_write', { message: 'Here', files: [{ path: `${test.home}/agent.json` }] })).error,
      )
    },

    async 'lists sent files newest first, and searches their text'(test) {
      const chat = await test.openChat()
      const attachmentIds = [(await chat.upload('a.txt', 'Apples')).id, (await chat.upload('b.txt', 'Bananas')).id]
      for (const id of attachmentIds)
        await chat.act('chat.send', { id, text: 'See', mode: 'steer', attachmentIds: [id] })
      assert.deepEqual(getNames(await chat.call('chat_list_attachments')), ['b.txt', 'a.txt'])
      assert.deepEqual(getNames(await chat.call('chat_search_attachments', { query: 'apples' })), ['a.txt'])
    },

    async "serves a file at the URL in its message, until the message's chat is deleted"(test) {
      const chat = await test.openChat()
      const { id } = await chat.upload('notes.txt', 'Remember the milk')
      await chat.act('chat.send', { id: 'a', text: 'See this', attachmentIds: [id] })
      const url = (await chat.messages())[0]!.attachments![0]!.url!
      assert.equal(await (await downloadFile(test, url)).text(), 'Remember the milk')
      await chat.act('chat.delete')
      assert.equal((await downloadFile(test, url)).status, 404)
    },

    async 'deletes the unsent uploads of a deleted chat from the data directory'(test) {
      const chat = await test.openChat()
      await chat.upload('draft.txt', 'An unsent draft')
      await chat.act('chat.delete')
      await waitUntil(() => assert.ok(!hasFileContaining(test.home, 'An unsent draft')))
    },

    async 'removes the file of a removed queued message, and restores it with the message'(test) {
      const chat = await test.openChat('On it.')
      const { id, url } = await chat.upload('notes.txt', 'Remember the milk')
      await chat.act('chat.send', { id: 'a', text: 'See this', mode: 'queue', attachmentIds: [id] })
      await chat.act('queue.remove', { id: 'a' })
      assert.equal((await downloadFile(test, url)).status, 404)
      await chat.act('queue.restore', { id: 'a' })
      assert.equal(await (await downloadFile(test, url)).text(), 'Remember the milk')
    },

    async 'returns the thumbnail of a draft image, and deletes a draft on request'(test) {
      const chat = await test.openChat()
      const { id } = await chat.upload('pixel.png', PNG)
      assert.match((await chat.act('attachment.thumbnail', { id })).dataUrl, /^data:image\/\w+;base64,./)
      await chat.act('attachment.remove', { id })
      await assert.rejects(chat.act('chat.send', { id: 'a', text: 'See this', attachmentIds: [id] }))
    },

    async 'stores a file through its upload handler, and releases it with an imported message'(test) {
      const chat = await test.openChat()
      const { chatId } = chat
      const ctx = await getPluginContext(test)
      const { id } = await ctx.all(UploadHandlers)[0]!({ chatId, name: 'old.txt', bytes: [Buffer.from('Old')] })
      const message = {
        kind: 'message' as const,
        id: 'a',
        role: 'user' as const,
        text: 'See this',
        at: 1,
        attachmentIds: [id],
      }
      const db = await test.kernel.use(Db)
      db.transaction(() => ctx.find(ImportHandlers, 'message')!.addRecord(chatId, message))
      assert.deepEqual(getNames(await chat.call('chat_list_attachments')), ['old.txt'])
    },
  },
  coverage,
)
