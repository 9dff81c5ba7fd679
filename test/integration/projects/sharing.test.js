import { randomUUID } from 'node:crypto'
import { expect, it } from 'vitest'
import { createTempDirectory } from '../../support/directories.js'
import { startService } from '../../support/service.js'

/** A service to which a stdio client has added its working directory. */
async function startWithClientDirectory() {
  const service = await startService({ config: { projects: { site: createTempDirectory() } } })
  const directory = createTempDirectory({ '.env': 'KEY=secret' })
  const { name, grant } = await service.act('connection.addFolder', { folder: directory })
  const openChat = (args, meta) =>
    service.conversation({ 'backchannel/session': randomUUID(), ...meta })('chat_open', args)
  const clientMeta = { 'backchannel/folder': directory, 'backchannel/folder-grant': grant }
  return { service, directory, name, openChat, clientMeta }
}

it("hides a client's directory from other conversations", async () => {
  const { directory, name, openChat } = await startWithClientDirectory()
  expect((await openChat({})).projects).toEqual(['site'])
  for (const project of [name, directory]) {
    const { error } = await openChat({ project })
    expect(error).toMatchObject({ code: 'unknown_project', message: expect.stringContaining('Choose from: site;') })
  }
  const withoutGrant = await openChat({}, { 'backchannel/folder': directory, 'backchannel/folder-grant': 'guess' })
  expect(withoutGrant.project).toBeUndefined()
})

it("opens a client's directory for that client, by default or by name", async () => {
  const { directory, name, openChat, clientMeta } = await startWithClientDirectory()
  for (const args of [{}, { project: name }, { project: directory }]) {
    expect((await openChat(args, clientMeta)).project).toEqual({ name, directory })
  }
})

it("opens a client's directory for another conversation if the owner assigns or shares it", async () => {
  const { service, name, openChat } = await startWithClientDirectory()
  const chat = await service.openChat()
  await chat.act('chat.setProject', { project: name })
  expect((await chat.call('chat_open')).project.name).toBe(name)

  await service.act('project.share', { name, shared: true })
  expect((await openChat({ project: name })).project.name).toBe(name)
  await service.act('project.share', { name, shared: false })
  expect((await openChat({ project: name })).error.code).toBe('unknown_project')
})

it('keeps the other projects when one references an unset environment variable', async () => {
  const projects = { site: createTempDirectory(), broken: '${env:BACKCHANNEL_TEST_UNSET}' }
  const service = await startService({ config: { projects } })
  expect((await service.act('project.list')).projects.map(({ name }) => name)).toEqual(['site'])
})
