// Installs the dependencies if they are missing or stale, without building.
import { installDependencies } from './steps.js'

installDependencies('.', 'Installing dependencies')
