import { definePlugin } from 'backchannel'
import { packageRoot, version } from '../../plugins/lib/package.ts'
import { AgentTools, Attachment, OwnerActions } from 'backchannel/contracts'
import { startTestKernel } from 'backchannel/testing'
import { renderContractsPage } from './contracts.js'
import { renderErrorsPage } from './errors.js'
import { renderActionsPage, renderConfigPage, renderOpenApi, renderToolsPage } from './schemas.js'
import { readSource } from './source.js'

/** The text of each file of docs/reference, by name. */
export async function renderReferencePages() {
  let ctx
  const reader = definePlugin({ name: 'reader', setup: (context) => void (ctx = context) })
  const service = await startTestKernel({ plugins: [reader] })
  const sortByName = (items) => items.toSorted((a, b) => (a.name < b.name ? -1 : 1))
  const tools = sortByName(ctx.all(AgentTools))
  const actions = sortByName(ctx.all(OwnerActions))
  await service.close()
  const source = readSource(packageRoot)
  return {
    'config.md': renderConfigPage(service.kernel.config.keys),
    'tools.md': renderToolsPage(tools),
    'actions.md': renderActionsPage(actions),
    'openapi.json': renderOpenApi(actions, version, Attachment),
    'contracts.md': renderContractsPage(source),
    'errors.md': renderErrorsPage(source),
  }
}
