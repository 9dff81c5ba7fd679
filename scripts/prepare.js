// npm runs this before it packs or installs from Git, and for each project that links to this copy.
//
// Keep `bundleDependencies` in package.json. For a global Git install, npm starts a second npm that installs into the
// same directory while the first is still unpacking dependencies there, which fails with ENOTEMPTY. npm unpacks a
// package that has bundled dependencies before any other, so the two never overlap.
import { build } from './steps.js'

build()
