// Listing a chat's changes in a large repository, beside plain Git. The floor of a list is `git status` and
// `git diff --numstat`; that of a diff is `git diff`.
import { execFile } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { createGitRepository, GIT_ENVIRONMENT } from '../support/git.js'
import { createDataDirectory, measureInterleaved, measureSlowestCall, startService } from './harness.js'

const RUN_COUNT = 10
const getPath = (index) => `package-${index % 50}/module-${index % 2500}/file-${index}.txt`
const buildFiles = (count, text) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [getPath(index), `${text} ${index}\n`.repeat(10)]))
const buildLines = (text) => Array.from({ length: 10_000 }, (_, index) => `${text} ${index}\n`).join('')

export async function timeChanges(fileCount = 50_000) {
  const repository = createGitRepository(undefined, (cleanUp) => process.on('exit', cleanUp))
  repository.git('config', 'gc.auto', '0')
  repository.commitFiles({ ...buildFiles(fileCount, 'first'), 'long.txt': buildLines('old') })
  repository.git('repack', '-adq')
  // Git rereads the files that are as new as its index.
  await sleep(1100)
  repository.git('status')

  const env = { ...process.env, ...GIT_ENVIRONMENT }
  const home = createDataDirectory({ projects: { large: repository.directory } })
  const service = await startService(home, env)
  const { chatId } = await service.act('chat.create', { project: 'large' })
  await service.call('bystander', 'chat_open')
  const runGit = (...args) => promisify(execFile)('git', args, { cwd: repository.directory, env, maxBuffer: Infinity })
  const listChanges = () => service.act('changes.list', { chatId })
  const rows = {}
  let editCount = 0

  const runStatus = () => runGit('status')
  // A list has line counts, which `git status` does not compute.
  const runStatusAndNumstat = () => runStatus().then(() => runGit('diff', '--numstat'))

  /** `floor` is plain Git giving the same answer as `request`. */
  async function addRow(name, editFiles, workloads = [runStatus, runStatusAndNumstat, listChanges]) {
    const [git, floor, backchannel] = await measureInterleaved(
      RUN_COUNT,
      workloads.map((work) => () => (editFiles(), work)),
    )
    editFiles()
    const slowestCall = await measureSlowestCall(service, workloads.at(-1))
    const getRatio = (ms) => Number((backchannel / ms).toFixed(2))
    rows[name] = {
      'git status': git,
      floor,
      backchannel,
      'to git status': getRatio(git),
      'to the floor': getRatio(floor),
      'slowest call of another chat': slowestCall,
    }
  }
  const editFiles = (count) => () => repository.writeFiles(buildFiles(count, `edit ${editCount++}`))

  await addRow(`list, no change in ${fileCount} files`, () => {})
  await addRow('list, 10 files edited since the last list', editFiles(10))
  editFiles(1000)()
  await addRow('list, 1,000 changed files', () => {})
  await addRow('list, 1,000 changed files, 10 edited since', editFiles(10))
  await addRow('list, 1,000 files edited since the last list', editFiles(1000))
  const editLongFile = () => repository.writeFiles({ 'long.txt': buildLines(`new ${editCount++}`) })
  const getDiff = () => service.act('changes.getDiff', { chatId, path: 'long.txt' })
  await addRow('diff of 20,000 lines', editLongFile, [runStatus, () => runGit('diff', 'long.txt'), getDiff])

  await service.stop()
  return rows
}
