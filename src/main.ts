import { connect } from './client/connect';
import { isOnDaemon, isSupported, serviceOnDaemon } from './client/host';
import { serviceInWorkers } from './client/workers';

if (isSupported) connect(isOnDaemon ? serviceOnDaemon() : serviceInWorkers());
// A worker starts only while this thread is free, so the workers get a head start on React.
void import('./ui/app/render');
