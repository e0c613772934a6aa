export const SAMPLE_QUESTIONS = [
  'how is the distance between two commits found',
  'where are files cut into chunks',
  'what happens when a worker crashes',
];
