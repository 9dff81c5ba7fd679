import { mount } from 'svelte'
import '../core/theme.css'
import { suppressRepeatedClicks } from '../core/components/repeated-clicks.ts'
import Widget from './Widget.svelte'

suppressRepeatedClicks()
mount(Widget, { target: document.body })
