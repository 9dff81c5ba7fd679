// Installs and builds whatever is missing or stale, so that `npm start` works in a fresh clone.
import './install.js'
import { build } from './steps.js'

build()
