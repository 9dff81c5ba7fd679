import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createTempDirectory } from '../../support/directories.js'
import { startService } from '../../support/service.js'

it('lets an agent select a project once, by name or by a directory inside it', async () => {
  const directory = createTempDirectory()
  mkdirSync(join(directory, 'api/src'), { recursive: true })
  const service = await startService({ config: { projects: { Shop: directory } } })
  await service.act('project.add', { name: 'api', directory: ` "${join(directory, 'api')}/" ` })
  await service.restart()
  const openWithProject = (project, call = service.conversation()) => call('chat_open', { project })

  expect((await openWithProject(undefined)).projects).toEqual(['api', 'Shop'])
  expect((await openWithProject(join(directory, 'api/src'))).project).toEqual({
    name: 'api',
    directory: join(directory, 'api'),
  })
  expect((await openWithProject('shpo')).error.message).toContain('Choose from: api, Shop')
  const call = service.conversation()
  const chat = service.chatWith((await openWithProject('shop', call)).chatId)
  expect((await openWithProject('api', call)).project.name).toBe('Shop')
  await chat.act('chat.setProject', { project: 'api' })
  expect((await chat.summary()).project).toBe('api')
})

it('rejects an invalid directory, a duplicate name, and the removal of a configured project', async () => {
  const service = await startService({ config: { projects: { gone: './gone' } } })
  const getErrorCode = (name, input) => service.act(name, input).catch(({ code }) => code)
  for (const directory of ['.', join(service.home, 'config.json')]) {
    expect(await getErrorCode('project.add', { name: 'a', directory })).toBe('invalid_directory')
  }
  expect(await getErrorCode('project.add', { name: 'GONE', directory: service.home })).toBe('name_taken')
  expect(await getErrorCode('project.remove', { name: 'gone' })).toBe('file_only')
  expect(await getErrorCode('chat.create', { project: 'other' })).toBe('unknown_project')
  expect((await service.act('chat.list')).chats).toEqual([])
  expect((await service.act('project.list')).projects).toEqual([
    { name: 'gone', directory: join(service.home, 'gone'), inConfig: true, exists: false, isShared: true },
  ])
})
