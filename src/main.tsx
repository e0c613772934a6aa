import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { connect } from './client/connect';
import { App } from './ui/app/App';
import { Unsupported } from './ui/app/Unsupported';
import './ui/styles/base.css';

const root = createRoot(document.getElementById('root') as HTMLElement);

if (window.isSecureContext) {
  connect();
  root.render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
} else root.render(<Unsupported />);
