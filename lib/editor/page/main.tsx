import { render } from 'preact';
import { api } from './api';
import { App } from './app';
import { shapeOf } from './shape';
import './styles/base.css';
import './styles/layout.css';
import './styles/outline.css';
import './styles/form.css';
import './styles/source.css';
import './styles/preview.css';

try {
  const [opened, schema] = await Promise.all([api.open(), api.schema()]);
  render(<App opened={opened} shape={shapeOf(schema)} />, document.body);
} catch (error) {
  render(<p class="banner error">{(error as Error).message}</p>, document.body);
}
