import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { BackchannelError } from '../../../kernel/index.ts'
import { packageRoot } from '../../lib/package.ts'

/** Returns a function that throws unless `entryPath` is the entry script of an app that this process has served. */
export function createAppBuildCheck(): (entryPath: string) => void {
  const acceptedPaths = new Set([''])
  return (entryPath) => {
    if (acceptedPaths.has(entryPath)) return
    const page = readFileSync(join(packageRoot, 'dist', 'ui', 'index.html'), 'utf8')
    if (!page.includes(`src="${entryPath}"`)) {
      throw new BackchannelError('unavailable', 'app_outdated', 'Backchannel was updated. Reload this page.')
    }
    acceptedPaths.add(entryPath)
  }
}
