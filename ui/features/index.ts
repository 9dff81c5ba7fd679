import type { Feature } from '../core/slots/feature.ts'

export const features = Object.values(import.meta.glob<Feature>('./*/feature.ts', { eager: true, import: 'default' }))
