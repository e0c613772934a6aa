import { connect } from './client/connect';

if (window.isSecureContext) connect();
// A worker starts only while this thread is free, so the workers get a head start on React.
void import('./ui/app/render');
