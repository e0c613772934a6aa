/** What some git hosts are documented to do, in front of real git. Each gives an `intercept` for `gitHost`. */
import { isFetch } from './servers';

export const refuse = (response, status, text) =>
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(text);

export const basic = (pair) => `Basic ${btoa(pair)}`;

/** It speaks only protocol 0, and sends a visitor without a token to a sign-in page with status 203. */
export const azure =
  (token) =>
  ({ headers }, response, body) => {
    if (atob(headers.authorization?.replace(/^Basic |^Bearer .*/, '') ?? '').split(':')[1] !== token)
      return response.writeHead(203, { 'content-type': 'text/html' }).end('<html>Sign in</html>');
    if (isFetch(body) && !/ multi_ack(_detailed)?\s/.test(body))
      return refuse(
        response,
        400,
        'TF401041: The Git protocol sent is not as expected (Clients must support multi-ack.).',
      );
  };

/** It redirects the first request for an address without `.git`, and no other. */
export const gitLab = ({ url, method }, response) => {
  if (url.includes('.git/')) return;
  if (method !== 'GET') return refuse(response, 404, 'Repository not found');
  return response.writeHead(301, { location: url.replace('/info/refs', '.git/info/refs') }).end();
};

export const acceptsOnly =
  (authorization, status = 401) =>
  ({ headers }, response) =>
    headers.authorization !== authorization && response.writeHead(status).end();
