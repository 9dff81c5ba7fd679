import { describe, expect, it } from 'vitest'
import { optional, service } from '../../../kernel/index.ts'
import { loadKernel } from '../../../plugins/lib/host/load-kernel.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createTestLog } from '../../support/log.js'

const Reader = service('reader@1')
const Writer = service('writer@1')
const store = {
  name: 'store',
  provides: { reader: Reader, writer: Writer },
  setup: () => ({ reader: { role: 'reader' }, writer: { role: 'writer' } }),
}

async function startPlugins(plugins) {
  const kernel = await loadKernel({ home: createTempDirectory(), plugins, log: createTestLog().log })
  await kernel.start()
  return kernel
}

const getStatus = (kernel, name) => kernel.status().find((status) => status.name === name)

describe('a record of tokens in provides', () => {
  it('provides each service to a dependant that is listed first', async () => {
    let injectedServices
    const client = { name: 'client', needs: { writer: Writer }, setup: (_, needs) => void (injectedServices = needs) }
    const kernel = await startPlugins([client, store])
    expect(injectedServices).toEqual({ writer: { role: 'writer' } })
    expect(await kernel.use(Reader)).toEqual({ role: 'reader' })
    expect(getStatus(kernel, 'store').provides).toBe('reader@1')
  })

  it('fails the plugin and withdraws its other services if setup omits one', async () => {
    const kernel = await startPlugins([{ ...store, setup: () => ({ reader: {} }) }])
    expect(getStatus(kernel, 'store').reason).toBe('setup must return its writer@1 service as "writer"')
    expect(await kernel.use(optional(Reader))).toBeUndefined()
  })

  it('fails a second provider of any one token', async () => {
    const kernel = await startPlugins([{ name: 'first', provides: Writer, setup: () => ({}) }, store])
    expect(getStatus(kernel, 'store').reason).toBe('"first" already provides writer@1; disable one of them')
  })
})
