import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { devNull } from 'node:os'
import { dirname, join } from 'node:path'
import { createTempDirectory } from './directories.js'

/** Hides the developer's own Git configuration. */
export const GIT_ENVIRONMENT = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' }

/** Helpers for the files and the Git commands of `directory`. */
export function openWorkingTree(directory) {
  const options = { cwd: directory, env: { ...process.env, ...GIT_ENVIRONMENT }, encoding: 'utf8', stdio: 'pipe' }
  const tree = {
    directory,
    git: (...args) => execFileSync('git', args, options).trimEnd(),
    readFile: (path) => readFileSync(join(directory, path), 'utf8'),
    writeFiles(files, mode) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(directory, path)), { recursive: true })
        writeFileSync(join(directory, path), content, { mode })
      }
    },
    commitFiles(files, message = 'Change files') {
      tree.writeFiles(files)
      tree.git('add', '--all')
      tree.git('commit', '--quiet', '--message', message)
    },
  }
  return tree
}

/** A temporary repository on the branch `main`, with an identity. `files` become its first commit. */
export function createGitRepository(files, registerCleanup) {
  const tree = openWorkingTree(realpathSync(createTempDirectory({}, registerCleanup)))
  tree.git('init', '--quiet', '--initial-branch=main', '--template=')
  tree.writeFiles({
    '.git/config': `${tree.readFile('.git/config')}[user]\nname = Ada Owner\nemail = ada@example.test\n`,
  })
  if (files) tree.commitFiles(files, 'First commit')
  return tree
}
