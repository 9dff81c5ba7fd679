import { build } from '../../scripts/steps.js'

/** Rebuilds `dist` if a source file is newer, also before each rerun in watch mode, so that no test runs a stale bundle. */
export default function setup(project) {
  build()
  project.onTestsRerun(build)
}
