import { chmodSync, mkdirSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { createTempDirectory } from '../../support/directories.js'
import { startService } from '../../support/service.js'

const getNames = ({ subdirectories }) => subdirectories.map(({ name }) => name)

it('lists only directories, with hidden ones last, and each can become a project', async () => {
  const directory = createTempDirectory({ 'file.txt': '' })
  const unusualNames = ['<b>连接 🙂', 'line\nbreak', 'trailing ', "'quoted'"]
  for (const name of ['.git', 'v10', 'v9', 'App', ...unusualNames]) mkdirSync(join(directory, name))
  symlinkSync('App', join(directory, 'link'))
  symlinkSync('file.txt', join(directory, 'file-link'))
  symlinkSync('loop', join(directory, 'loop'))
  const { act } = await startService()

  const listing = await act('project.listDirectories', { directory: ` "${directory}/" ` })
  expect(listing).toMatchObject({ directory, parent: dirname(directory), isTruncated: false })
  expect(getNames(listing).filter((name) => !unusualNames.includes(name))).toEqual(['App', 'link', 'v9', 'v10', '.git'])
  for (const [index, name] of unusualNames.entries()) {
    const { path } = listing.subdirectories.find((entry) => entry.name === name)
    expect((await act('project.listDirectories', { directory: path })).directory).toBe(join(directory, name))
    const { projects } = await act('project.add', { name: `project ${index}`, directory: path })
    expect(projects.at(-1)).toMatchObject({ directory: join(directory, name), exists: true })
  }
  expect(getNames(await act('project.listDirectories', { directory, prefix: 'aP' }))).toEqual(['App'])
  expect((await act('project.listDirectories')).directory).toBe(homedir())
  expect(await act('project.listDirectories', { directory: '/' })).not.toHaveProperty('parent')

  for (const path of ['missing', 'file.txt', 'loop', 'nul\0', 'x'.repeat(300)].map((name) => join(directory, name)))
    await expect(act('project.listDirectories', { directory: path })).rejects.toMatchObject({
      code: 'invalid_directory',
    })
  await expect(act('project.listDirectories', { directory: '.' })).rejects.toThrow('Give its full path')
})

it('returns at most 200 subdirectories, and finds the others by prefix', async () => {
  const directory = createTempDirectory()
  for (let index = 0; index <= 200; index++) mkdirSync(join(directory, `d${index}`))
  const { act } = await startService()
  const listing = await act('project.listDirectories', { directory })
  expect([listing.subdirectories.length, listing.isTruncated]).toEqual([200, true])
  expect(getNames(await act('project.listDirectories', { directory, prefix: 'd200' }))).toEqual(['d200'])
})

it.skipIf(process.getuid() === 0)('names a directory that it may not read', async () => {
  const directory = createTempDirectory()
  const { act } = await startService()
  chmodSync(directory, 0)
  onTestFinished(() => chmodSync(directory, 0o700))
  await expect(act('project.listDirectories', { directory })).rejects.toMatchObject({
    code: 'unreadable_directory',
    message: expect.stringContaining(directory),
  })
})

it("refuses the agents' token", async () => {
  const service = await startService()
  const response = await fetch(`${service.owner().origin}/api/project.listDirectories`, {
    method: 'POST',
    headers: { authorization: `Bearer ${service.agent().token}`, 'content-type': 'application/json' },
    body: '{}',
  })
  expect(response.status).toBe(401)
})
