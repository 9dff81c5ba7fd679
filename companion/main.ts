// Entry point of the companion, the only process that loads Playwright. The browser driver sends its task over IPC.
import { once } from 'node:events'
import type { CompanionTask } from '../plugins/contracts/index.ts'
import { summarizeError } from './errors.ts'
import { inspectSavedPage } from './saved-page.ts'
import { startServer } from './serve.ts'
import { loadChromium } from './window.ts'

async function runTask(task: CompanionTask): Promise<unknown> {
  if (task.name === 'serve') return startServer(task.directory, task.version)
  if (task.name === 'inspect') return inspectSavedPage(task.file, task.settings)
  return (await loadChromium()).executablePath()
}

process.umask(0o077)
const [task] = await once(process, 'message')
const response = await runTask(task).then(
  (value) => ({ value }),
  (error: unknown) => ({ error: summarizeError(error) }),
)
process.send!(response, () => process.connected && process.disconnect!())
