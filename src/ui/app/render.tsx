import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { isSupported } from '../../client/host';
import { App } from './App';
import { Unsupported } from './Unsupported';
import '../styles/base.css';

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>{isSupported ? <App /> : <Unsupported />}</StrictMode>,
);
