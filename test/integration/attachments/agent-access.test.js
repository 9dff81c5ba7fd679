import { join } from 'node:path'
import Database from 'better-sqlite3'
import { expect, it } from 'vitest'
import { OwnerApi } from '../../../plugins/contracts/index.ts'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'
import { createPng } from '../../support/images.js'
import { startService } from '../../support/service.js'

async function startChatWithFiles() {
  const projectDirectory = createTempDirectory({ '.env': 'API_KEY=hunter2' })
  writeTestFile(projectDirectory, 'diagram.png', await createPng())
  const service = await startService({
    config: { projects: { shop: projectDirectory }, artifactEgress: { enabled: true } },
  })
  const chat = await service.openChat('On it.')
  await chat.act('chat.setProject', { project: 'shop' })
  const files = [{ path: '.env' }, { path: 'diagram.png' }, { name: 'inline.txt', text: 'from the agent' }]
  await chat.call('chat_write', { message: 'Files.', files })
  const [env, diagram, inline] = (await chat.messages()).at(-1).attachments
  const upload = await chat.upload('upload.txt', 'from the owner')
  await chat.sendFiles('Mine.', [upload])
  return { service, chat, env, diagram, inline, upload }
}

async function takeOverChat(service, chat) {
  const { continuationToken } = await chat.act('chat.handoff')
  const client = await service.connectMcp()
  const callTool = (name, args) => client.callTool({ name, arguments: args, _meta: { 'openai/session': 'next' } })
  await callTool('continue_task', { continuationToken })
  return callTool
}

async function expectWithheld(service, callTool, { id }) {
  const result = await callTool('chat_get_attachment', { attachmentId: id })
  expect(result.content).toHaveLength(1)
  expect(result.structuredContent.error.code).toBe('file_not_allowed')
  expect(JSON.stringify(result)).not.toMatch(/hunter2|attachments[/\\]/)
  // Release 0.1.0 issued this link.
  const signature = (await service.kernel.use(OwnerApi)).sign(`resource ${id}`)
  const client = await service.connectMcp()
  await expect(client.readResource({ uri: `backchannel://files/${id}/${signature}` })).rejects.toThrow(
    'no such resource',
  )
}

const searchNames = async (callTool, query) =>
  (await callTool('chat_search_attachments', { query })).structuredContent.attachments.map(({ name }) => name)
const readText = async (callTool, { id }) =>
  JSON.parse((await callTool('chat_get_attachment', { attachmentId: id })).content[0].text).text

it('never returns or searches a file attached by path, also after a handoff, and the owner still gets it', async () => {
  const { service, chat, env, diagram, inline, upload } = await startChatWithFiles()
  expect((await chat.call('chat_search_attachments', { query: 'hunter2' })).attachments).toEqual([])
  expect((await chat.call('chat_get_attachment', { attachmentId: env.id })).error.code).toBe('file_not_allowed')

  const callTool = await takeOverChat(service, chat)
  for (const file of [env, diagram]) await expectWithheld(service, callTool, file)
  expect(await searchNames(callTool, 'API_KEY=h')).toEqual([])
  expect(await searchNames(callTool, '.env')).toEqual(['.env'])
  expect(await searchNames(callTool, 'from the')).toEqual(['upload.txt', 'inline.txt'])
  expect(await readText(callTool, inline)).toBe('from the agent')
  expect(await readText(callTool, upload)).toBe('from the owner')
  expect(await (await fetch(service.owner().origin + env.url)).text()).toBe('API_KEY=hunter2')
})

it('withholds every agent file that release 0.1.0 stored, since it did not record the source', async () => {
  const { service, chat, env, inline, upload } = await startChatWithFiles()
  await service.crash(() => {
    const database = new Database(join(service.home, 'backchannel.db'))
    database.exec('ALTER TABLE attachments DROP COLUMN source')
    database.exec("UPDATE storage_versions SET version = 1 WHERE plugin = 'attachments'")
    database.close()
  })
  const callTool = await takeOverChat(service, chat)
  for (const file of [env, inline]) await expectWithheld(service, callTool, file)
  expect(await searchNames(callTool, 'hunter2')).toEqual([])
  expect(await readText(callTool, upload)).toBe('from the owner')
})
